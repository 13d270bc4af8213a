"""BEAT for an interface of your own: give it one MDP per type of user, and the action sets."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from beat_core.arrays import Floats, Ints
from beat_core.bayes.belief import checked_prior, log
from beat_core.bayes.informed import Informed
from beat_core.bayes.learner import Learner, Selector
from beat_core.bayes.selectors import baseline
from beat_core.errors import BeatError
from beat_core.mdp.problem import MDP
from beat_core.mdp.solver import solve
from beat_core.names import PUBLISHED_EPSILON


class Beat:
    """Watches one user's steps and says which action set to offer them.

    Args:
        types: Each type's MDP. All have the same states and actions.
        action_sets: The actions that each set offers.
        start: The state in which an episode begins.
        prior: W, one weight a type; uniform if omitted.
        selector: A name from `names.SELECTORS`, or your own `Selector`.
        period: k, the steps between choices.
        epsilon: For selector "beat": the chance of a random set, episode by episode.
        rng: For the selectors that draw.

    Attributes:
        values: V[type, set], the expected loss from `start`.
    """

    def __init__(
        self,
        types: Mapping[str, MDP],
        action_sets: Mapping[str, Sequence[int]],
        *,
        start: int = 0,
        prior: Sequence[float] | None = None,
        selector: str | Selector = "default",
        period: int = 1,
        epsilon: Sequence[float] = PUBLISHED_EPSILON,
        rng: np.random.Generator | None = None,
    ) -> None:
        self._types, self._sets, self._start = dict(types), dict(action_sets), start
        shapes = {mdp.loss.shape for mdp in types.values()}
        if len(shapes) != 1:
            raise BeatError("give at least one type, and the same states and actions to all")
        if any(mdp.slip for mdp in types.values()):
            raise BeatError("Beat needs any slip stated in the transitions; use MDP.of")
        self._actions, self._states = shapes.pop()
        if not action_sets or not all(len(actions) for actions in action_sets.values()):
            raise BeatError("give at least one action set, and at least one action in each")
        for actions in action_sets.values():
            _check("action", actions, self._actions)
        _check("state", [start], self._states)
        if period < 1:
            raise BeatError(f"period must be at least 1, not {period}")
        weights = checked_prior(np.ones(len(types)) if prior is None else prior, len(types))

        plan = np.array(
            [[solve(mdp.restricted_to(s)) for s in action_sets.values()] for mdp in types.values()]
        ).transpose(2, 0, 1)
        self.values: Floats = plan[start]
        if selector == "default":
            selector = Informed(plan[None], self._outcomes)
        elif isinstance(selector, str):
            rng = rng or np.random.default_rng(0)
            selector = baseline(selector, self.values, weights, rng, epsilon=epsilon)
        self._learner = Learner(weights, selector, period=period)
        self._learner.select(np.array([start]))

    @property
    def action_set(self) -> str:
        """The name of the set to offer now."""
        return list(self._sets)[int(self._learner.current[0])]

    @property
    def posterior(self) -> dict[str, float]:
        """The probability of each type."""
        return dict(zip(self._types, self._learner.belief[0].tolist(), strict=True))

    def observe(self, state: int, action: int, next_state: int, loss: float = 0.0) -> str:
        """Weigh one step, and return the set to offer next. Only "exp3" needs the loss."""
        _check("action", [action], self._actions)
        _check("state", [state, next_state], self._states)
        row = action * self._states + state
        chances = [mdp.transitions[row, next_state] for mdp in self._types.values()]
        self._learner.observe(log([chances]), loss)
        self._learner.select(np.array([next_state]))
        return self.action_set

    def end_episode(self) -> str:
        """Return to the start with the belief kept, and return the set to offer."""
        self._learner.end_episode()
        self._learner.select(np.array([self._start]))
        return self.action_set

    def _outcomes(self, state: Ints) -> Floats:
        """Return P(action, next state | type, set) if the user picks evenly within a set."""
        rows = np.arange(self._actions) * self._states + state[0]
        chances = sparse.vstack([mdp.transitions[rows] for mdp in self._types.values()], "csr")
        reached = chances[:, np.unique(chances.indices)].toarray()
        by_action = reached.reshape(len(self._types), 1, self._actions, -1)
        picks = [np.bincount(s, minlength=self._actions) / len(s) for s in self._sets.values()]
        joint = by_action * np.array(picks)[:, :, None]
        return np.asarray(joint.reshape(len(self._types), len(picks), -1))


def _check(kind: str, indices: Sequence[int], count: int) -> None:
    for index in indices:
        if not 0 <= index < count:
            raise BeatError(f"{kind} {index} is not in 0..{count - 1}")
