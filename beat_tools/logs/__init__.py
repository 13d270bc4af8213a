"""Recorded drives: CSV files, ROS 1 bags and ROS 2 bags, all read as streams.

A log is read whole, or its warnings say what was lost and where. Start at `read_log`. For a bag,
`storage` finds the messages in its files, `bags` picks and decodes them, and `playback` does with
them what the node would.
"""
