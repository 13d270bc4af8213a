"""The ROS 2 nodes. A callback converts a message, calls the core and publishes."""

import os

# The nodes' arrays are tiny, and idle BLAS threads would take CPU from the robot.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
