"""The `beat` command: log readers, experiments, plots, reports, the game window, benchmarks."""
