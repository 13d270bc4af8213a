"""Simulated floors, robots and operators. They drive the product, and never the reverse.

Start at `drive`, the loop in which `operators` drawn from `people` steer a `world` through one of
the `places`. `single` is one such robot, for the simulator's nodes, and `starter` makes the shipped
models.
"""
