"""Benchmarks. Each measures a feature and its peer in the same run, and reports the ratio."""
