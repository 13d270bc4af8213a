"""The node's side of the lidar. It is loaded only for a robot that has a footprint.

`scan_link` hands scans to the command path, with each lidar's mounting from `frames`, and says why
one cannot see. `display` draws for RViz what the guard is doing.
"""
