"""The learning path, which gives the command path one number: the level.

The `observer` turns stick, odometry and bumper into steps of half a second. Start at `decision`,
which weighs each step against the operator types of a `model` and chooses the level. `adapter`
joins the two for one robot, and `learning_path` adds the node's modes, buttons and operators. Every
hand-set number is in `tuning`.
"""
