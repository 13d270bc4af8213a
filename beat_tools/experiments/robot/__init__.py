"""The robot's test bed, on which every simulated figure in the manual is measured.

Start at `testbed`, which scores the adapter against fixed levels and against its `rivals`.
`building` compares it with Nav2's `collision_monitor` on a map, and `picture` draws that. In the
`stories`, something changes between drives. `values` solves each type's MDP.
"""
