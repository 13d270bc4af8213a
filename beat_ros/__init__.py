"""The ROS 2 nodes. A callback converts a message, calls the core and publishes.

Start with `node`, which is `beat_node`. `sim` has the simulators' nodes, and `launch` the logic of
the launch files. The modules here are what all the nodes share, and `base` puts them together.
"""

import os

# The nodes' arrays are tiny, and idle BLAS threads would take CPU from the robot.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
