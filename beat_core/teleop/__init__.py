"""The command path, which moves the robot: intent in, command out.

A device turns its messages into an `intent`, as `pad` does for a joystick. Start at `command_path`,
which passes an intent through the `interlock` and multiplies it by the sensitivity. The `guard`
then slows it for obstacles, and `status` says why. Nothing here knows of operator types, or waits
for a disk, a log, a lock or a model.
"""
