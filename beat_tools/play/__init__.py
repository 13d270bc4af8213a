"""The game for a person.

`window` plays one episode at the keyboard or a gamepad. `session` holds the paper's trials: their
order, the method that each is played under, and their file.
"""
