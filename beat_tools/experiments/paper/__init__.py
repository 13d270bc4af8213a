"""`beat paper`: the figures and claims of the BEAT paper and of BEB, recomputed.

Start at `write`. `game`, `toys` and `people` each measure points, which `charts` draws and
`claims` sets beside what the papers say.
"""
