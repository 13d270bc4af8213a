"""Makes a starter model from simulated operators on floors of our own."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from beat_core.arrays import Floats
from beat_core.robot import counting
from beat_core.robot.model import Model
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import Settings
from beat_core.sim.chance import Dice
from beat_core.sim.drive import Drives, EveryLevel, Sensing
from beat_core.sim.operators import PointingOperator, PreviewOperator
from beat_core.sim.people import Operator, People
from beat_core.sim.places.sites import SITES
from beat_core.sim.world import DISC, GLASS, Odometry, Place, World
from beat_core.teleop.guard.guard import Guard

LEVELS = (0.4, 0.45, 0.5, 0.56, 0.63, 0.71, 0.8, 0.9, 1.0)  # each about 12% above the last
STATES = counting.States((0.3, 0.85), (0.05, 0.15, 0.3, 0.5), (0.05, 0.15, 0.4), weaving=True)
# Each group drives one floor. Its operators are of one model, and have the same few minutes at each
# level with the guard and without it.
GROUPS = [(site, model) for site in SITES for model in (PreviewOperator, PointingOperator)]
IN_A_GROUP, SECONDS, TYPES = 48, 180, 30
OPERATORS = IN_A_GROUP * len(GROUPS)
BEAMS = 90  # enough for walls and furniture, and four times as quick as the test bed's
ANY_ODOMETRY = Odometry(noise=(0.01, 0.06), delay=(0.0, 0.2), spin=(0.0, 0.5))
DELAYED, LINK_DELAYS = 0.45, (0.1, 0.6)  # the share who drive over a link, and its seconds
# What an operator at each site adds to the prior. Easy sites weigh more, because a start that is
# too fast shows itself within seconds, and one that is too slow only by a long absence of trouble.
SITE_WEIGHTS = {"roomy": 8.0, "yard": 4.0, "ordinary": 2.0, "tight": 1.0}
FLATTEN = 0.5  # the prior is each type's weight to this power, since real populations differ


def training_drives(
    limits: Limits, site: str, model: type[Operator], seed: int, *, guarded: bool
) -> Drives:
    """Set up one group, with a copy of each operator for each level."""
    rng = np.random.default_rng(seed)
    dice, people = Dice(rng, IN_A_GROUP, len(LEVELS)), People.draw(IN_A_GROUP, rng, (0, 1))
    link_delay = dice.between(*LINK_DELAYS) * (dice.uniform(1)[0] < DELAYED)
    world = World(limits, Place.of(site, DISC, GLASS, seed), ANY_ODOMETRY, dice)
    guard = Guard(DISC, Settings.of(limits), dice.lanes)
    operator = model(people.repeated(len(LEVELS)), limits, dice, link_delay)
    return Drives(world, operator, Sensing(guard, acts=guarded, beams=BEAMS))


def training_counts(limits: Limits, site: str, model: type[Operator], seed: int) -> Floats:
    """Let one group drive, and return each operator's counts."""
    rule = EveryLevel(IN_A_GROUP, LEVELS, STATES)
    sets = (training_drives(limits, site, model, seed, guarded=g) for g in (False, True))
    counts = sum(drives.run(rule, SECONDS, bumper=True, sees_all=True).counts for drives in sets)
    return np.asarray(
        np.reshape(counts, (len(LEVELS), IN_A_GROUP, 2 * len(LEVELS), -1)).sum(axis=0)
    )


def make_starter(limits: Limits, drives: Floats, rng: np.random.Generator) -> Model:
    """Group operators whose progress and collisions vary alike with the level."""
    seconds, collisions = drives[..., counting.SECONDS], drives[..., counting.COLLISIONS]
    pace = np.maximum(drives[..., counting.PROGRESS] / (seconds * limits.max_speed), 0.05)
    curves = np.hstack([np.log1p(10 * collisions / seconds), np.log(pace)])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an empty cluster is simply no type
        _, label = kmeans2(curves, TYPES, iter=30, minit="++", seed=rng)
    members = label == np.unique(label)[:, None]
    weights = (
        members @ np.repeat([SITE_WEIGHTS[site] for site, _ in GROUPS], IN_A_GROUP)
    ) ** FLATTEN
    counts = np.tensordot(members.astype(float), drives, axes=1).round(1)
    order = np.argsort(Model(limits, LEVELS, STATES, counts, weights).best_levels, kind="stable")
    return Model(limits, LEVELS, STATES, counts[order], weights[order] / weights.sum())
