import re
import tracemalloc

import numpy as np
import pytest
from drives import crashing, cruising, scripted

from beat_tools.logs.writing import write_bag, write_csv

ROWS = scripted(crashing, 36, rate=20).round(4)
ROWS[0, 1] = 0


@pytest.fixture
def log(tmp_path):
    return write_csv(tmp_path / "drive.csv", ROWS)


@pytest.fixture
def replay(beat, params):
    return lambda path, *more: beat.json("replay", path, "--params", params, *more)


def lines(change):
    return lambda text: "\n".join(map(change, text.splitlines())) + "\n"


RESAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "capitals": str.upper,
    "title": lambda text: f"Drive, of Monday; t = 0\n\n{text}",
    "empty rows": lambda text: text.replace("\n", "\n\n,,,,,,,\n  \n", 5),
    "another order": lines(lambda line: ",".join(line.split(",")[::-1])),
    "quotes": lines(lambda line: '"' + line.replace(",", '", "') + '"'),
    "more columns": lines(lambda line: f"note,{line},"),
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_csv_as_people_save_it_gives_the_clean_result(replay, log, how):
    clean = replay(log)

    log.write_bytes(RESAVED[how](log.read_text()).encode())

    assert (clean["events"], clean["duration"]) == (3, 35.95)
    assert replay(log) == clean


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda _: "", "no header"),
        (lambda text: text.splitlines()[0], "no row with data"),
        (lambda text: text.replace("steer", "stear"), "lacks the column steer; is it 'stear'"),
        (lambda text: text.replace("omega", "omega,v"), "two columns are named 'v'"),
        (lambda text: text.replace("\n0.1000,", "\nsoon,"), "line 4: t is 'soon'"),
        (lambda text: text.replace("\n0.1000,1.0000,", "\n0.1000,"), "line 4: 7 cells under 8"),
        (
            lambda text: text.replace("\n0.1000,1.0000,", "\n0.1000,100,"),
            r"forward must be the stick in -1\.\.1",
        ),
        (lambda text: text + text.partition("\n")[2], "t goes back"),
        (lambda text: re.sub(r"(?m)^(\d+)\.", r"\1", text), "t must be in seconds"),
        (lambda text: text.encode("utf-16").decode("latin-1"), "UTF-8"),
    ],
)
def test_a_bad_csv_gets_one_line_that_names_the_cause(beat, params, log, damage, cause):
    log.write_text(damage(log.read_text()), encoding="latin-1")

    assert re.search(cause, beat.refuses("replay", log, "--params", params))


def test_a_truncated_csv_gives_what_is_readable_and_says_so(replay, beat, log):
    log.write_text(log.read_text().partition("\n30.0000,")[0] + "\n30.0000,1.0")

    assert replay(log)["duration"] == 29.95
    assert "truncated" in beat.err


def test_the_scale_and_collision_columns_are_used(replay, tmp_path):
    rows = np.column_stack([ROWS, np.full(len(ROWS), 0.5), ROWS[:, 0] == 5])
    plain, scaled, bumped = (
        replay(write_csv(tmp_path / "d.csv", rows, ("scale", "collision")[:extra]))
        for extra in range(3)
    )

    assert scaled["sensitivity"] < plain["sensitivity"]
    assert bumped["events"] == 1


def test_memory_does_not_grow_with_the_log(replay, tmp_path):
    peaks = []
    for seconds in (30, 30, 600):
        path = write_csv(tmp_path / "d.csv", scripted(cruising, seconds, rate=20))
        tracemalloc.start()
        replay(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[2] < 1.1 * peaks[1]


@pytest.fixture(params=["db3", "mcap", "bag"])
def bag(request, tmp_path):
    pytest.importorskip("rosbags")
    return write_bag(
        tmp_path / ("d.bag" if request.param == "bag" else "d"), ROWS.tolist(), request.param
    )


def test_a_bag_gives_the_result_of_its_csv(replay, log, bag):
    from_csv, from_bag = replay(log), replay(bag)

    assert from_bag["events"] == from_csv["events"]
    assert from_bag["posterior"] == pytest.approx(from_csv["posterior"], abs=1e-3)


def test_a_truncated_bag_gives_what_is_readable_and_says_so(replay, beat, bag):
    data = bag if bag.is_file() else max(bag.iterdir(), key=lambda path: path.stat().st_size)
    data.write_bytes(data.read_bytes()[: data.stat().st_size * 2 // 3])

    assert 15 < replay(bag)["duration"] < 30
    assert "truncated" in beat.err


def test_several_topics_of_a_type_need_a_choice(beat, replay, params, tmp_path):
    pytest.importorskip("rosbags")
    path = write_bag(tmp_path / "d", ROWS.tolist(), topics=("/joy", "/odom", "/filtered"))

    assert "choose one with --odom-topic" in beat.refuses("replay", path, "--params", params)
    assert replay(path, "--odom-topic", "filtered")["events"] == 3


@pytest.mark.parametrize("name", ["x.bag", "x.db3", "x.mcap"])
def test_what_is_no_bag_is_refused(beat, params, tmp_path, name):
    pytest.importorskip("rosbags")
    (tmp_path / name).write_bytes(b"\xff" * 5000)

    assert "is not a bag" in beat.refuses("replay", tmp_path / name, "--params", params)


def whill(beat, params, path):
    speed, turn = ("0.28", "0.56") if "low" in path.name else ("1.12", "1.12")
    chair = params.with_name("chair.yaml")
    chair.write_text(params.read_text().replace("1.2", speed).replace("1.9", turn))
    return beat.json("replay", path, "--params", chair)


def test_real_wheelchair_drives_hold_at_most_one_stall(beat, params, field_data):
    results = [whill(beat, params, path) for path in (field_data / "whill").glob("*.csv")]

    assert len(results) == 29
    assert sum(result["events"] for result in results) <= 1
    assert not [result["warnings"] for result in results if result["warnings"]]


@pytest.mark.parametrize("name", ["p3_high_1", "p3_high_6"])
def test_real_bags_and_their_csvs_agree(beat, params, field_data, name):
    pytest.importorskip("rosbags")
    bag, csv = (
        whill(beat, params, field_data / "whill" / f"{name}.{kind}") for kind in ("bag", "csv")
    )

    assert bag["warnings"] == []
    assert bag["posterior"] == pytest.approx(csv["posterior"], abs=0.05)


def test_the_xbox_bag_has_no_odometry(beat, params, field_data):
    pytest.importorskip("rosbags")

    assert "has no odometry" in beat.refuses("replay", field_data / "xbox_bag", "--params", params)
