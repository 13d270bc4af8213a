"""`beat paper`: the figures and claims of the BEAT paper and of BEB, recomputed."""
