"""The selectors' names, which both the settings and the Bayesian core need."""

SELECTORS = ("default", "beat", "greedy", "thompson", "exp3", "static", "oracle")
PUBLISHED_EPSILON = (0.5, 0.4, 0.3, 0.2, 0.1, 0.0)  # for selector "beat", episode by episode
