"""TODO."""

CHAIN_SELECTORS = ("default", "beb", "mbie", "exploit", "greedy", "thompson", "oracle")
