"""The test bed: simulated sites, robots and operators, thousands at a time."""
