"""Simulators as ROS nodes, for trying `beat_node` with no robot.

`game_node` is the paper's game, `sim_robot` a robot on a course, and `sim_joystick` a person who
drives either. `demo` starts the game's nodes, and `game_messages` says how they talk.
"""
