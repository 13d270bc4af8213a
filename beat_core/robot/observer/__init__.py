"""Turns stick, odometry and bumper into steps: what happened, and whether it could be seen.

Start at `observer`, which samples the latest messages 20 times a second. `motion` finds the real
velocity and `overrides` notices other controllers. `step_builder` then sums ten samples into a
step, with collisions from `signs`, and with only the time that `safe_time` allows after any
`doubts`.
"""
