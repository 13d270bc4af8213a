"""The game for a person: its window, and the trials of the paper."""
