"""The guard, which slows the robot for what a lidar sees. It never steers, and never speeds up.

Start at `guard`. It gets its obstacles from `lidar`, which turns scans into points around the
robot, and asks `sweep` how soon a motion would touch one. `contacts` tells the robot's own body
from what it pushes at. `lookout` is the guard as one robot uses it, and `mountings` says where that
robot's lidars are. Elsewhere, arrays have one row for each robot, so that the simulator runs the
same code on many at once. A point (x, y) is the number x + iy.
"""
