"""Markov decision processes and their solver.

`problem` defines an MDP, and `solver` finds the least expected loss from each of its states.
"""
