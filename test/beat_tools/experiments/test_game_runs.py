import math

import numpy as np
import pytest

from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.solved import SolvedGame
from beat_tools.experiments.game_lifelong import live
from beat_tools.experiments.game_runs import play_runs
from beat_tools.experiments.game_training import learned_method, play_training

EVERYONE = np.arange(300) % 6


@pytest.mark.parametrize(
    ("selector", "regret"),
    [
        ("static", 0.386),
        ("exp3", 0.437),
        ("beat", 0.436),
        ("greedy", 0.016),
        ("thompson", 0.022),
        ("oracle", 0),
    ],
)
def test_the_baselines_regrets_match_the_reference(game, selector, regret, rng):
    runs = play_runs(game, game.method(selector, rng, true_type=EVERYONE), EVERYONE, rng)

    assert runs.regret.mean == pytest.approx(regret, abs=3 * math.hypot(runs.regret.se, 0.0015))
    plain = (runs.losses - game.loss.min(axis=1)[EVERYONE, None]).mean(axis=1)
    assert plain.mean() == pytest.approx(regret, abs=3 * plain.std() / len(plain) ** 0.5 + 0.002)


def test_the_default_beats_every_fixed_speed_within_three_switches(game, rng):
    runs = play_runs(game, game.method("default", rng), EVERYONE, rng)

    assert runs.regret.mean < -0.07
    assert runs.switches.max() == 3


def test_the_default_does_so_from_ten_training_episodes_a_pair(game, rng):
    method = learned_method(game.board, play_training(game, 10, rng), "default", rng)

    assert play_runs(game, method, EVERYONE, rng).regret.mean < -0.04


def test_a_type_is_born_for_a_new_kind_of_user_and_not_for_more_of_the_same(small_map, rng):
    game = SolvedGame(Board(load_field(small_map)))
    arrivals = np.repeat([1] * 20 + [5] * 10, 4).reshape(30, 4)

    known = [mixtures for _, mixtures in live(game, arrivals, rng)]

    assert [len(site.base) for site in known[19]] == [1] * 4
    assert [len(site.base) for site in known[29]] == [2] * 4
    for site in known[29]:  # most members of the last user's type are of the new kind
        members = site.membership[:, site.membership[-1].argmax()]
        assert members[20:].sum() > members.sum() / 2
