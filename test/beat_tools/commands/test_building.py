"""`beat simulate robot --map`."""

import numpy as np
import pytest
from PIL import Image

from beat_core.sim.places import sites

SMALL = ("--operators", 12, "--minutes", 2, "--jobs", 1)


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    free = sites.draw(sites.SITES["tight"], 0.6, np.random.default_rng(3))
    Image.fromarray(free * np.uint8(254)).save("office.png")
    (tmp_path / "office.yaml").write_text("image: office.png\nresolution: 0.05\n")
    return ("simulate", "robot", "--map", "office.yaml")


def test_with_no_glass_the_guard_ends_the_collisions_that_stock_teleop_has(beat, office, params):
    result = beat.json(*office, *SMALL, "--params", params, "--delay", 0.2, "--glass", 0)

    (row,) = result["rows"]
    per_km = {name: figures["collisions_per_km"] for name, figures in row["methods"].items()}
    assert per_km["stock teleop"] > 1.5 * per_km["ours, no lidar"] > 10
    assert per_km["stock teleop"] > 5 * per_km["Nav2's rule"]
    assert per_km["ours, with lidar"] < 2
    assert all(0.1 < figures["metres_per_second"] < 1.2 for figures in row["methods"].values())
    assert "assuming a circle that reaches 0.3 m" in beat.err
    assert Image.open(result["picture"]).width == 1600


def test_the_yardsticks_of_an_adapter_that_is_held_at_one_level(beat, office, params):
    params.write_text(params.read_text() + "    max_sensitivity: 0.4\n    robot_radius: 0.3\n")
    tiny = ("--operators", 2, "--minutes", 1, "--jobs", 1, "--delay", 1.0)

    result = beat.json(*office, *tiny, "--params", params, "--yardsticks")

    assert result["rows"][0]["levels"]["single"] == 0.4
    assert result["yardsticks"]["all rows"]["no_lidar_loss_over_single"] == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("-o", "office.png"), "is also an input"),
        (("-o", "picture.jpg"), "must end in .png"),
        (("--case", "tight"), "--map or --case"),
        (("--delay", "400"), "from 0 to 2"),
        (("missing.yaml",), "cannot read missing.yaml"),
    ],
)
def test_a_mistake_is_refused_before_the_work(beat, office, params, words, cause):
    params.write_text(params.read_text() + "    robot_radius: 0.3\n")

    assert cause in beat.refuses(*office, *words, "--params", params)


def test_an_option_for_maps_is_refused_without_one(beat):
    assert "--glass needs --map" in beat.refuses("simulate", "robot", "--glass", 0)
