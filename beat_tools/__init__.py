"""The `beat` command: log readers, experiments, plots, reports, the game window, benchmarks.

Start at `cli`, which names the function in `commands` that each subcommand runs.
"""
