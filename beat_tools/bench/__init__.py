"""Benchmarks. Each measures a feature and its peer in the same run, and reports the ratio.

Start at `timing`. The parts of `beat bench` are in `offline`, `solving` and `ros`; the other
modules make their inputs and their peers.
"""
