"""`beat_node`, which drops in for teleop_twist_joy.

`beat_node` owns the parameters. Start at `robot_link`, whose callbacks join the topics to the
command path and the learning path; `game_link` does the same for the ball game. `outputs`
publishes, `wiring` names mistakes in the graph, and `lidar` brings in the scans. `store_link` keeps
the disk away from the command path, with `loader` and `saver` on threads and `refitter` in a
process.
"""
