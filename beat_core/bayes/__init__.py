"""The method, apart from any robot or game: a belief over types, and rules that choose from it.

Start at `learner`, which is the loop of observing and choosing. `belief` holds Bayes' rule, and
`selectors` and `informed` hold the rules. `beat` wraps them for a user's own MDPs. `mixture` finds
types in data without labels, and `beb` is the bonus for what has rarely been tried.
"""
