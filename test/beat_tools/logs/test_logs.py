import re
import tracemalloc

import numpy as np
import pytest
from drives import crashing, cruising, scripted

from beat_tools.logs.csv_log import write_csv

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


def upside_down(line):
    return -np.inf if line.startswith("t") else -float(line.partition(",")[0])


RESAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "capitals": str.upper,
    "title": lambda text: f"Drive, of Monday; t = 0\n\n{text}",
    "empty rows": lambda text: text.replace("\n", "\n\n,,,,,,,\n  \n", 5),
    "another order": lines(lambda line: ",".join(line.split(",")[::-1])),
    "quotes": lines(lambda line: '"' + line.replace(",", '", "') + '"'),
    "notes of two lines, first": lines(
        lambda line: f'"a, b\nc",{line}'.replace('"a, b\nc",t', "n,t")
    ),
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
        (lambda text: "\n".join(sorted(text.splitlines(), key=upside_down)), "time goes back"),
        (lambda text: re.sub(r"(?m)^((?:[^,]*,){5})0\.0+", r"\g<1>1.7e308", text), "line 2: yaw"),
        (lambda text: re.sub(r"(?m)^(\d+)\.", r"\1", text), "t must be in seconds"),
        (lambda text: text.encode("utf-16").decode("latin-1"), "UTF-8"),
    ],
)
def test_a_bad_csv_gets_one_line_that_names_the_cause(beat, params, log, damage, cause):
    log.write_text(damage(log.read_text()), encoding="latin-1")

    assert re.search(cause, beat.refuses("replay", log, "--params", params))


@pytest.mark.parametrize(
    "notes", [{600: '"oops'}, {5: '"oops', 400: '"again', 600: '6"'}, {5: '"two,\n\nlines"'}]
)
def test_a_quote_in_a_note_swallows_no_row(replay, log, notes):
    clean, rows = replay(log), log.read_text().splitlines()

    log.write_text("".join(f"{row},{notes.get(n, 'note')}\n" for n, row in enumerate(rows)))

    assert replay(log) == clean


def test_an_open_quote_that_takes_a_rows_numbers_is_refused_with_its_line(beat, params, log):
    log.write_text(log.read_text().replace("\n30.0000,", '\n"30.0000,'))

    assert "line 602: 1 cells under 8" in beat.refuses("replay", log, "--params", params)


def test_a_truncated_csv_gives_what_is_readable_and_says_so(replay, beat, log):
    log.write_text(log.read_text().partition("\n30.0000,")[0] + "\n30.0000,1.0")

    assert replay(log)["duration"] == 29.95
    assert "truncated" in beat.err


def test_the_scale_and_collision_columns_are_used(beat, params, replay, tmp_path):
    rows = np.column_stack([ROWS, np.full(len(ROWS), 0.5), ROWS[:, 0] == 5])
    logs = [write_csv(tmp_path / f"{n}.csv", rows, ("scale", "collision")[:n]) for n in range(3)]

    assert replay(logs[1])["sensitivity"] < replay(logs[0])["sensitivity"]
    assert re.findall(r"(\d+)\.\d s  bumper hit", beat("replay", logs[2], "--params", params)) == [
        "5"
    ]


def test_memory_does_not_grow_with_the_log(replay, tmp_path):
    peaks = []
    for seconds in (30, 30, 600):
        path = write_csv(tmp_path / "d.csv", scripted(cruising, seconds, rate=20))
        tracemalloc.start()
        replay(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[2] < 1.1 * peaks[1]


def test_a_log_with_no_driving_offers_no_level(beat, replay, params, tmp_path):
    log = write_csv(tmp_path / "d.csv", scripted(lambda _: (0, 0), 20, rate=20, wobble=0))

    assert replay(log)["sensitivity"] is None
    assert "would choose" not in beat("replay", log, "--params", params)
    assert "holds no driving" in beat.refuses(
        "train", log, "--params", params, "-o", tmp_path / "m"
    )
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("rows", "step"),
    [
        (slice(20, None), 1.7e9),
        (slice(300, None), 1.7e9),
        (slice(300, None), -10),
        (slice(300, None), -1.7e9),
        (slice(300, 301), -1000),
        (slice(300, 301), 1e9),
    ],
)
def test_a_csv_is_read_across_a_jump_of_its_clock(replay, tmp_path, rows, step):
    jumping = ROWS.copy()
    jumping[rows, 0] += step

    result = replay(write_csv(tmp_path / "d.csv", jumping))

    assert (result["events"], result["duration"]) == (3, pytest.approx(35.95))
    assert f"at {ROWS[rows.start - 1, 0]:.1f} s" in result["warnings"][0]


def test_a_pause_in_a_csv_keeps_its_length(replay, tmp_path):
    result = replay(write_csv(tmp_path / "d.csv", [*ROWS, *(ROWS + 3600 * np.eye(8)[0])]))

    assert (result["events"], result["duration"]) == (6, 3635.95)
    assert "from 36.0 s to 3600.0 s, nothing was recorded" in result["warnings"][0]


@pytest.mark.parametrize("cell", ["nan", "", "inf"])
def test_a_csv_without_turn_rates_is_read_by_its_speeds(replay, log, cell):
    log.write_text(re.sub(r"(?m),0\.0000$", f",{cell}", log.read_text()))

    result = replay(log)

    assert result["events"] == 3
    assert "720 of its rows, from line 2 on" in result["warnings"][0]


def test_odometry_that_shows_no_collision_is_named_and_raises_no_level(replay, tmp_path):
    rows = scripted(crashing, 120, rate=20)
    rows[:, 3:] = 0

    result = replay(write_csv(tmp_path / "d.csv", rows))

    assert result["sensitivity"] is None
    assert "odom" in result["warnings"][0].lower()
    assert "holds no driving" not in str(result["warnings"])


def test_one_wild_twist_does_not_change_the_guessed_limits(beat, tmp_path):
    rows = scripted(crashing, 36, rate=20, turn=0.95, wobble=0)
    rows[100, 6:] = 65535

    beat("replay", write_csv(tmp_path / "d.csv", rows))

    assert "limits of 1.2 m/s and 1.9 rad/s" in beat.err


def whill(beat, params, path):
    speed, turn = ("0.28", "0.56") if "low" in path.name else ("1.12", "1.12")
    chair = params.with_name("chair.yaml")
    chair.write_text(params.read_text().replace("1.2", speed).replace("1.9", turn))
    return beat.json("replay", path, "--params", chair)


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
