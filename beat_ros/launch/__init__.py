"""The logic of the launch files.

Start with `processes`, which has each launch file's arguments and the nodes that it starts, as
plain data. `description` hands those to ROS's `launch`, and is the only module here that needs it.
"""
