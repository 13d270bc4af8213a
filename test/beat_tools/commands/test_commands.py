import base64
import re

import pytest
from drives import LIMITS, crashing, feed, scripted, starter

from beat_core import Model, RobotAdapter
from beat_core.robot.profile import Profile
from beat_core.store.records import Drive, SavedProfile
from beat_core.store.store import Store
from beat_tools.logs.csv_log import write_csv


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("solve --map missing.yaml", "cannot read missing.yaml"),
        ("solve --sigma nan", "sigma must be"),
        ("simulate game --runs 99999999999", "from 2 to 200000"),
        ("simulate game --selector best", "invalid choice"),
        ("simulate robot --case tigth", "did you mean 'tight'"),
        ("replay missing.csv", "cannot read missing.csv"),
        ("train -o m.npz", "give logs"),
        ("operators --data-dir missing", "no store"),
        ("simulate drive -o d.csv --skill 101", "skill must be from 0 to 1"),
        ("simulate drive -o d.csv --skill nan", "skill must be from 0 to 1"),
        ("operators forget --data-dir D ada bob", "unrecognized arguments: bob"),
        ("replay drive --mux-topic out", "--params is needed"),
        ("bench all", "no benchmark"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(beat, words, cause):
    assert cause in beat.refuses(*words.split())


def test_skill_is_a_share_or_a_percentage(beat, tmp_path):
    def drive(skill):
        beat("simulate", "drive", "-o", tmp_path / "d.csv", "--minutes", 1, "--skill", skill)
        return (tmp_path / "d.csv").read_text()

    assert (
        drive("30") == drive("0.3") != drive("1.0") == drive("100") != drive("0.01") == drive("1")
    )
    assert "the best operator is --skill 1.0" in beat.err


def test_solve_prints_the_table(beat):
    result = beat.json("solve", "--sigma", "4")

    assert (result["types"][4], result["speeds"][0], result["loss"][4][0]) == (
        40,
        30,
        pytest.approx(2.497, abs=1e-3),
    )


def test_the_demo_finds_a_large_ball(beat, small_map):
    assert "ball 60 is 100% likely" in beat("demo", "--ball", 60, "--map", small_map)


@pytest.mark.parametrize("knows", [(), ("--learned", 2, "--selector", "greedy"), ("--lifelong", 6)])
def test_a_simulation_of_the_game_depends_on_its_seed_alone(beat, small_map, knows):
    words = ("simulate", "game", "--map", small_map, "--runs", 12, *knows)

    one, two, other = (
        beat.json(*words, *more)
        for more in (("--jobs", 1), ("--jobs", 2), ("--seed", 1, "--jobs", 1))
    )

    assert one == two != other
    assert {"loss", "regret", "regret_se", "switches"} <= one.keys()


def test_the_trap_and_the_chain_are_repeated_until_precise(beat):
    assert beat.json("simulate", "trap")["regret_se"] <= 0.03
    assert beat.json("simulate", "chain", "--jobs", 1)["reward_se"] <= 8


def test_the_test_bed_compares_every_method(beat, params):
    result = beat.json(
        "simulate", "robot", "--params", params, "--operators", 8, "--minutes", 1, "--jobs", 1
    )

    assert len(result["methods"]) == 10
    assert result["methods"]["best single level"]["harmed"] == 0
    assert result["methods"]["published BEAT"]["switches_per_min"] > result["switches_per_min"]


@pytest.fixture
def logs(tmp_path):
    return [write_csv(tmp_path / f"{n}.csv", scripted(crashing, 60 + n, rate=20)) for n in range(4)]


def test_training_says_what_it_covers_and_counts_a_repeated_log_once(beat, params, logs, tmp_path):
    path = tmp_path / "new" / "m.npz"

    result = beat.json("train", *logs, logs[0], "--params", params, "-o", path, "--jobs", 1)

    assert result["drives"] == 4
    assert "Levels covered: 1 (4 min)." in result["notes"]
    assert "beats the starting model" in result["notes"][-1]
    learned = Model.load(path)
    assert learned.prior @ learned.best_levels < starter().prior @ starter().best_levels
    assert (
        beat.json("train", logs[0], "--params", params, "--from", path, "-o", path)["left_out_gain"]
        is None
    )


def test_a_model_for_another_robot_is_refused(beat, params, logs, tmp_path):
    Model.starter(0.3, 1.9).save(tmp_path / "m.npz")

    said = beat.refuses("replay", logs[0], "--params", params, "--model", tmp_path / "m.npz")

    assert "is for 0.3 m/s and 1.9 rad/s, but the scales give 1.2 m/s" in said


def test_an_output_never_replaces_an_input(beat, params, logs):
    assert "also an input" in beat.refuses("train", *logs, "--params", params, "-o", logs[1])


def test_the_report_is_one_page_with_a_verdict_and_names_stay_text(beat, tmp_path):
    pytest.importorskip("matplotlib")
    log = write_csv(tmp_path / "<script>$a$.csv", scripted(crashing, 90, rate=20))

    beat("report", log, "-o", tmp_path / "r.html")

    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for wanted in (
        "looks too sensitive",
        "&lt;script&gt;",
        "since the last change",
        "data:image/svg+xml",
        "1.2 m/s",
    ):
        assert wanted in page
    assert "<script" not in page
    assert "http" not in page.replace(page[page.index("base64,") :].partition('"')[0], "")


def reported(beat, params, folder, rows):
    """Return the page, and its picture's SVG."""
    pytest.importorskip("matplotlib")
    beat("report", write_csv(folder / "d.csv", rows), "--params", params, "-o", folder / "r.html")
    page = (folder / "r.html").read_text(encoding="utf-8")
    return page, base64.b64decode(re.search('base64,([^"]*)', page)[1]).decode()


def test_a_report_on_no_driving_offers_no_level(beat, params, tmp_path):
    page, picture = reported(beat, params, tmp_path, scripted(lambda _: (0, 0), 20, wobble=0))

    assert "no level is offered" in page
    assert "would choose" not in page
    assert "<!-- chosen -->" not in picture


def test_one_wild_sample_leaves_the_axes_of_the_report_alone(beat, params, tmp_path):
    rows = scripted(crashing, 36, rate=10)
    _, clean = reported(beat, params, tmp_path, rows)
    rows[30, 6] = rows[50, 3] = 65535

    _, spiked = reported(beat, params, tmp_path, rows)

    labels = [re.findall("<!-- (.*) -->", picture) for picture in (clean, spiked)]
    assert "Speed" in labels[0]
    assert labels[0] == labels[1]


def test_operators_are_merged_listed_shown_and_forgotten(beat, tmp_path):
    adapter = feed(RobotAdapter(starter()), scripted(crashing, 60))
    for n, name in enumerate(("ada", "bob")):
        store = Store(tmp_path / name, print)
        store.save_drive(
            Drive(f"{n:032x}", name, LIMITS, starter().levels, starter().states, adapter.counts)
        )
        store.save_profile(SavedProfile(name, 0.0, Profile.of(adapter.decision)))
    fleet = ("--data-dir", tmp_path / "fleet")

    assert (
        beat.json("merge", *(tmp_path / name for name in ("ada", "bob", "ada")), "-o", fleet[1])[
            "drives"
        ]
        == 2
    )
    assert beat.json("operators", "show", "ada", *fleet)["level"] == adapter.level
    assert "Forgot 'ada'" in beat("operators", "forget", "ada", *fleet)
    assert [entry["name"] for entry in beat.json("operators", *fleet)["operators"]] == ["bob"]
    assert "no operator 'ada'" in beat.refuses("operators", "forget", "ada", *fleet)
    assert "no earlier model" in beat.refuses("restore", *fleet)


def test_a_benchmark_reports_a_ratio(beat):
    (row,) = beat.json("bench", "start")["rows"]

    assert row["ratio"] == row["ours"] / row["theirs"]
