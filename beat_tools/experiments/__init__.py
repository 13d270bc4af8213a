"""Simulations that measure the methods. Nothing here runs on a robot.

For the game, start at `game_runs`; `game_training` learns it from labelled episodes, and
`game_lifelong` from none. `trap` and `chain` are the papers' small examples, and `paper` draws the
figures. `testbed`, `rivals` and `stories` are the robot's test bed.
"""
