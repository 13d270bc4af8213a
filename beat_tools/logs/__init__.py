"""Recorded drives: CSV files, ROS 1 bags and ROS 2 bags, all read as streams.

A log is read whole, or its warnings say what was lost and where. Start at `reading.read_log`. For
a bag, `framed` and `database` find the messages in each file, `roles` picks the topics, `bags`
puts the messages in order, and `playback` does with them what the node would.
"""
