import csv
from pathlib import Path

import pytest

pygame = pytest.importorskip("pygame")

from beat_core.game.field import load_field  # noqa: E402
from beat_core.game.live import steps_of  # noqa: E402
from beat_tools.play.session import Session  # noqa: E402
from beat_tools.play.window import BALL, GOAL, Window  # noqa: E402


class Player:
    """Looks at the real window after each frame, and posts real events to it."""

    def __init__(self, monkeypatch):
        self.event = pygame.event.Event(pygame.KEYDOWN, key=pygame.K_RIGHT)
        self.posteriors, self.colours, self.quit_at = [], set(), None
        draw = Window.draw

        def watch(window, title, referee, pilot):
            draw(window, title, referee, pilot)
            self.posteriors.append(pilot and pilot.posterior)
            if len(self.posteriors) == 1:
                pixels = pygame.surfarray.array3d(window.surface)[::4, ::4].reshape(-1, 3)
                self.colours = set(map(tuple, pixels.tolist()))
            quits = self.quit_at and self.quit_at in title
            pygame.event.post(pygame.event.Event(pygame.QUIT) if quits else self.event)

        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setattr(Window, "draw", watch)


@pytest.fixture
def player(monkeypatch):
    return Player(monkeypatch)


@pytest.fixture
def corridor(tmp_path):
    (tmp_path / "corridor.yaml").write_text(
        "size: [420, 150]\nstart: [75, 75]\ngoal: [220, 0, 420, 150]"
    )
    return tmp_path / "corridor.yaml"


@pytest.mark.parametrize(
    "control",
    [(pygame.KEYDOWN, {"key": pygame.K_RIGHT}), (pygame.JOYAXISMOTION, {"axis": 0, "value": 0.9})],
)
def test_real_events_steer_the_ball_to_the_goal(beat, player, corridor, control):
    player.event = pygame.event.Event(*control)

    said = beat("play", "--map", corridor, "--ball", 20, "--episodes", 2, "--tick", 10)

    assert "episode 2 ended" in said
    assert {BALL, GOAL} <= player.colours
    assert player.posteriors[0] != player.posteriors[-1]


def test_the_protocol_is_blind_resumes_and_feeds_the_figures(beat, player, corridor, tmp_path):
    from beat_tools.experiments.paper.charts import write_figure
    from beat_tools.experiments.paper.people import human_points

    words = (
        "play",
        "--map",
        corridor,
        "--protocol",
        tmp_path / "s.npz",
        "--episodes",
        2,
        "--tick",
        10,
    )
    player.quit_at = " 34 of"
    assert "33 of 54 episodes are saved" in beat(*words)
    player.quit_at = None
    assert "54 of 54 episodes are saved" in beat(*words)

    points = dict(human_points([Session.load(tmp_path / "s.npz")]))
    write_figure(tmp_path, "human_diversity", points)

    assert all(posterior is None for posterior in player.posteriors)
    assert len(points) == 30 + 12 + 18
    assert len(list(csv.reader((tmp_path / "human_diversity.csv").read_text().splitlines()))) == 19
    assert (
        beat.json(
            "simulate", "game", "--map", corridor, "--sessions", tmp_path / "s.npz", "--runs", 12
        )["runs"]
        == 12
    )
    assert "another map" in beat.refuses("play", "--protocol", tmp_path / "s.npz")


def test_a_session_of_format_1_opens_whole():
    session = Session.load(
        Path(__file__).parents[2] / "formats" / "1" / "session.npz", load_field()
    )

    (frames,) = session.frames
    assert (len(session.trials), session.selector) == (42, "beat")
    assert load_field().goal[steps_of(frames).reached[-1]]
