import itertools
import math

import numpy as np
import pytest

from beat_core import BeatError
from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.live import Pilot, Referee, simulated_player, steps_of
from beat_core.game.rules import SIGMAS, Ball, Moves, drift_of
from beat_core.game.users import loss_table
from beat_core.settings.paths import shipped

# From an independent implementation of the rules: sigma 4, then averaged over sigma.
REFERENCE = {
    "optimal": """
        1.182  0.896  0.736  0.610  0.545  1.185  0.896  0.731  0.612  0.541
        1.223  0.930  0.765  0.640  0.583  1.227  0.930  0.761  0.644  0.583
        1.325  1.022  0.856  0.735  0.752  1.329  1.018  0.866  0.738  0.779
        1.513  1.224  1.083  1.118  1.217  1.510  1.221  1.094  1.077  1.220
        2.497  2.514  3.006  3.933  4.109  2.501  2.549  2.930  3.874  4.034
        8.110 11.101 10.573  9.828  9.454  8.011 10.690 10.409  9.908  9.469""",
    "astar": """
        1.265  0.971  0.822  0.667  0.614  1.279  0.983  0.820  0.679  0.607
        1.365  1.073  0.925  0.771  0.701  1.389  1.091  0.921  0.788  0.692
        1.606  1.279  1.141  0.986  0.859  1.632  1.273  1.162  0.988  0.882
        2.054  1.806  1.625  1.401  1.287  1.976  1.798  1.643  1.373  1.308
        3.701  3.532  3.188  4.128  4.265  3.773  3.545  3.124  4.140  4.286
        8.522 11.992 11.288 10.149  9.763  8.418 12.123 11.364 10.303  9.780""",
}


@pytest.mark.parametrize("user", REFERENCE)
def test_the_loss_tables_match_the_reference(user):
    tables = [loss_table(load_field(), user, list(map(drift_of, s))) for s in ([4], SIGMAS)]

    assert np.hstack(tables) == pytest.approx(np.loadtxt(REFERENCE[user].splitlines()), abs=1e-3)


def test_moves_on_an_awkward_map_match_rolling_cell_by_cell(tmp_path):
    walls = [[101.5, -20, 103.2, 88.8], [150, 120.4, 190.1, 131]]
    (tmp_path / "m.yaml").write_text(
        f"size: [263, 187]\nstart: [35, 35]\ngoal: [200, 0, 263, 187]\nwalls: {walls}"
    )
    field = load_field(tmp_path / "m.yaml")
    moves = Moves(field, Ball(10, 0.05))

    def free(x, y):
        gaps = [math.hypot(max(a - x, 0, x - c), max(b - y, 0, y - d)) for a, b, c, d in walls]
        return min(*gaps, x, y, 263 - x, 187 - y) >= 10

    def roll(x, y, steps):
        for dx, dy in steps:
            if not free(x + dx, y + dy):
                return [x, y], True
            x, y = x + dx, y + dy
        return [x, y], False

    cells = len(moves.cells)
    for (heading, ahead), state, k in itertools.product(
        enumerate([(0, 10), (0, -10), (10, 0), (-10, 0)]), range(0, 5 * cells, 7), range(-2, 3)
    ):
        aside = [np.sign(k) * abs(part) for part in ahead[::-1]]
        start = field.centres[:, moves.cells[state % cells]]
        reached = field.centres[:, moves.cells[moves.reached[heading, state, k + 2] % cells]]
        expected = roll(*start, [ahead] * (3 + state // cells) + [aside] * abs(k))
        assert (reached.tolist(), moves.collides[heading, state, k + 2]) == expected


def frames_of(game, ball, rng, episodes=2):
    referee = Referee(game.board.field, ball, rng)
    player, frames = simulated_player(referee.field, ball, "astar", 0), []
    for episode in range(episodes):
        frames.append(referee.begin(episode))
        while not referee.arrived:
            frames.append(referee.move(player(referee.frame, 4), 4))
    return frames


def test_only_frames_that_follow_each_other_are_evidence(game, rng):
    frames = frames_of(game, 5, rng)
    lost = {5, 20, 21}
    delivered = [
        f for n, f in enumerate(frames) if n not in lost for f in (f, f, frames[max(n - 3, 0)])
    ]
    pilot = Pilot(game.board.field, game.method("greedy", rng))

    for frame in delivered:
        pilot.see(frame)

    steps = [
        steps_of([frames[n - 1], f])
        for n, f in enumerate(frames)
        if f.step and not {n, n - 1} & lost
    ]
    odds = np.exp(sum(map(game.board.log_likelihood, steps))[0])
    assert pilot.steps == len(frames) - 2 - 5
    assert pilot.posterior == pytest.approx(odds / odds.sum())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("start: [105, 230]", "in a wall"),
        ("start: [25, 25]", "too close for ball 40"),
        ("start: [-5, 1e9]", "outside the field"),
        ("start: here", "must be the numbers"),
        ("walls: [[0, 300, 1000, 320]]", "out of reach"),
        ("walls: [[5, 5, 1, 1]]", "x0 <= x1"),
        ("goal: [2000, 0, 3000, 1]", "holds no cell"),
        ("wals: []", "did you mean 'walls'"),
        ("size: [1e9, 1e9]", "outside the limits"),
        ("size: [.nan, 5]", "must be the numbers"),
        ("cell: 7", "must be 10"),
        ("size: [1000", "not valid YAML"),
    ],
)
def test_a_bad_map_names_its_fault(tmp_path, change, cause):
    good = shipped("maps", "default.yaml").read_text()
    (tmp_path / "m.yaml").write_text(good + change)

    with pytest.raises(BeatError, match=cause):
        Board(load_field(tmp_path / "m.yaml"))
