"""What a `data_dir` holds: operators' profiles, their drives, and the models learned from those.

Start with `store`, which reads and writes the folder. `records` has the stored formats, and `refit`
learns a model from the stored drives.
"""
