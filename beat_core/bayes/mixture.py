"""Types without labels: a mixture model over tables of counts, with births and merges.

A user's record is a table of counts, and a type is a sum of such tables. A domain says only how a
type's table becomes log-likelihood weights; the game and the robot share the rest. The fit is
expectation maximisation, and a type exists only if it earns more likelihood than its price.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.belief import update_log_belief

# Turns types' tables, (K, D), into weights whose product with a record is its log likelihood.
Weights = Callable[[Floats], Floats]

SEED_SHARE = 1e-3  # the weight of a type that nobody has been


@dataclass(frozen=True)
class Mixture:
    """K types over records of D counts.

    Attributes:
        base: What each type holds before any record, shape (K, D).
        base_users: How many users that stands for, shape (K,).
        membership: P(type | record), shape (N, K).
        given: How many leading types came from outside. Those are never merged away.
    """

    base: Floats
    base_users: Floats
    membership: Floats
    given: int = 0

    @property
    def prior(self) -> Floats:
        """W, shape (K,)."""
        users = self.base_users + self.membership.sum(axis=0) + SEED_SHARE
        return np.asarray(users / users.sum())


def log_evidence(log_likelihood: Floats, prior: Floats) -> Floats:
    """Return log P(record), shape (N,), from log P(record | type), shape (N, K)."""
    return np.asarray(np.logaddexp.reduce(log_likelihood + np.log(prior + 1e-300), axis=-1))


@dataclass(frozen=True)
class Fitter:
    """Fits mixtures for one domain.

    Attributes:
        weights: The domain's likelihood.
        price: Nats that a type must add to the records' likelihood.
        most: A cap on the number of types.
        inherits: Gives the base of a new type from its parent's table.
        pool: Gives a type's table from its base and the sum of its records.
    """

    weights: Weights
    price: float
    most: int
    inherits: Callable[[Floats], Floats] = np.zeros_like
    pool: Callable[[Floats, Floats], Floats] = np.add

    def tables(self, mixture: Mixture, records: Floats) -> Floats:
        """Return each type's counts, shape (K, D), from the records that it has seen."""
        return self.pool(mixture.base, mixture.membership.T @ records[: len(mixture.membership)])

    def fit(self, mixture: Mixture, records: Floats, rounds: int = 3) -> Mixture:
        """Take in any new records, then try births and a merge."""
        mixture, score = self._settle(mixture, records, rounds)
        while len(mixture.base) < self.most:
            born, gained = self._settle(self._birth(mixture, records), records, rounds)
            if gained < score + self.price:
                break
            mixture, score = born, gained
        if len(mixture.base) > max(mixture.given, 1):
            merged, kept = self._settle(self._merge(mixture, records), records, rounds)
            if kept > score - self.price:
                return merged
        return mixture

    def _settle(self, mixture: Mixture, records: Floats, rounds: int) -> tuple[Mixture, float]:
        for _ in range(rounds):
            weights = self.weights(self.tables(mixture, records))
            likelihood, prior = records @ weights.T, mixture.prior
            mixture = replace(
                mixture, membership=np.exp(update_log_belief(np.log(prior), likelihood))
            )
        # Bending a type away from its base costs what that loses in explaining the base.
        bent = (mixture.base * (self.weights(mixture.base) - weights)).sum()
        return mixture, float(log_evidence(likelihood, prior).sum() - bent)

    def _birth(self, mixture: Mixture, records: Floats) -> Mixture:
        """Give a type of its own to the record that gains most by one."""
        tables, parent = self.tables(mixture, records), mixture.membership.argmax(axis=1)
        bases = self.inherits(tables)[parent]
        own = self.weights(self.pool(bases, records))
        gain = (records * (own - self.weights(tables)[parent])).sum(axis=1)
        odd = int(gain.argmax())
        membership = np.pad(mixture.membership, ((0, 0), (0, 1)))
        membership[odd] = np.arange(membership.shape[1]) == len(tables)
        base = np.vstack([mixture.base, bases[odd]])
        return Mixture(base, np.append(mixture.base_users, 0.0), membership, mixture.given)

    def _merge(self, mixture: Mixture, records: Floats) -> Mixture:
        """Fold the learned type that would lose least into its twin."""
        seen = mixture.membership.T @ records
        explained = seen @ self.weights(self.tables(mixture, records)).T
        lost = np.diag(explained)[:, None] - explained
        np.fill_diagonal(lost, np.inf)
        lost[: mixture.given] = np.inf
        gone, twin = np.unravel_index(lost.argmin(), lost.shape)
        membership = mixture.membership.copy()
        membership[:, twin] += membership[:, gone]
        stays = np.arange(len(lost)) != gone
        return Mixture(
            mixture.base[stays], mixture.base_users[stays], membership[:, stays], mixture.given
        )
