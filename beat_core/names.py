"""Names and defaults that users type. This module imports nothing, so that help is quick."""

SELECTORS = ("default", "beat", "greedy", "thompson", "exp3", "static", "oracle")
CHAIN_SELECTORS = ("default", "beb", "mbie", "exploit", "greedy", "thompson", "oracle")
PUBLISHED_EPSILON = (0.5, 0.4, 0.3, 0.2, 0.1, 0.0)
USERS = ("optimal", "astar")
BALLS = (2, 5, 10, 20, 40, 60)
SPEEDS = (30, 40, 50, 60, 70)
SIM_NAMESPACE = "/beat_sim"
