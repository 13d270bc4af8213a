"""The ROS 2 nodes. A callback converts a message, calls the core and publishes."""
