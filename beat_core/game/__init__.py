"""The BEAT paper's game: a user steers a ball of hidden size, and BEAT chooses its speed.

Start at `rules`, which says how a ball moves on a `field`. `board` holds those moves for every
ball, `users` plays them, and `solved` knows what each speed costs and how to choose one. `live`
plays a step at a time, for the nodes and the window.
"""
