"""Makes a starter model from simulated operators on mixed sites."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from beat_core.arrays import Floats
from beat_core.robot import counting, tuning
from beat_core.robot.model import Model
from beat_core.settings.limits import Limits
from beat_core.sim.drive import Drives, EveryLevel
from beat_core.sim.operators import PreviewOperator
from beat_core.sim.people import People
from beat_core.sim.world import Odometry

LEVELS = (0.4, 0.45, 0.5, 0.56, 0.63, 0.71, 0.8, 0.9, 1.0)  # each about 12% above the last
OPERATORS, SECONDS, TYPES = 1200, 600, 30
# Each site's share of the operators at 1.2 m/s and at 2.5 m/s: faster robots get more room.
SITE_SHARES = {
    "roomy": (0.2, 0.25),
    "yard": (0.2, 0.4),
    "ordinary": (0.3, 0.25),
    "tight": (0.3, 0.1),
}
ANY_ODOMETRY = Odometry(noise=(0.01, 0.06), delay=(0.0, 0.2), spin=(0.0, 0.5))
FLATTEN = 0.5  # the prior is each type's share to this power, since real populations differ


def training_counts(
    limits: Limits,
    rng: np.random.Generator,
    operators: int = OPERATORS,
    seconds: float = SECONDS,
    levels: tuple[float, ...] = LEVELS,
) -> Floats:
    """Let each training operator drive at every level, and return the counts of each."""
    shares = [np.interp(limits.max_speed, (1.2, 2.5), share) for share in SITE_SHARES.values()]
    sites = rng.choice(list(SITE_SHARES), operators, p=shares).tolist()
    people = People.draw(operators, rng, (0, 1))
    drives = Drives(limits, sites, ANY_ODOMETRY, PreviewOperator, people, rng, len(levels))
    counts = drives.run(EveryLevel(operators, levels), seconds, bumper=True, sees_all=True).counts
    return np.asarray(counts.reshape(len(levels), operators, len(levels), -1).sum(axis=0))


def make_starter(limits: Limits, drives: Floats, rng: np.random.Generator) -> Model:
    """Group operators whose speed and collisions vary alike with the level."""
    seconds, collisions = drives[..., counting.SECONDS], drives[..., counting.COLLISIONS]
    curves = np.hstack(
        [
            np.log1p(tuning.COLLISION_SECONDS * collisions / seconds),
            np.log(np.maximum(drives[..., counting.METRES] / seconds, 0.01)),
            0.12 * np.log(collisions[:, len(LEVELS) // 2 :] + 2),  # tells rare from never
        ]
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an empty cluster is simply no type
        _, label = kmeans2(curves, TYPES, iter=30, minit="++", seed=rng)
    members = label == np.unique(label)[:, None]
    weights = members.sum(axis=1) ** FLATTEN
    counts = np.tensordot(members.astype(float), drives, axes=1).round()
    order = np.argsort(Model(limits, LEVELS, counts, weights).best_levels, kind="stable")
    return Model(limits, LEVELS, counts[order], weights[order] / weights.sum())
