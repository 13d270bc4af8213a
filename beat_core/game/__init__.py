"""The ball game of the BEAT paper: the type is the radius, and the action set is the speed."""
