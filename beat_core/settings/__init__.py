"""The parameters, and how files and overrides give them their values.

Start with `parameters`, which declares each one once. `params_file` reads a parameter file into
sections and the sections into settings, and `layers` says which sections a node takes.
"""
