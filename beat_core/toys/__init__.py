"""The two small problems from the papers: the trap for greedy choice, and the chain."""
