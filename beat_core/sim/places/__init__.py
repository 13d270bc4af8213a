"""Floor plans, and the ways across them.

A `floor` comes from a `map_file`, or is drawn at random for one of the `sites`. `routes` finds the
way to each of its destinations, and `rays` casts a lidar's beams. A place (x, y) is x + iy.
"""
