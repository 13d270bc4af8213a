"""A bag is read whole, or the reader says what it lost."""

import re
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import yaml
from drives import crashing, scripted

pytest.importorskip("rosbags")
from bag_files import STORAGES, data_file, messages_of, write

from beat_tools.bench.bag_writer import START
from beat_tools.logs.csv_log import write_csv
from beat_tools.logs.database import Database

ROWS = scripted(crashing, 36, rate=20).round(4)
ROWS[0, 1] = 0
MESSAGES = messages_of(ROWS)
WHOLE = pytest.approx(35.95, abs=0.06)
COMPRESSED = [
    *((storage, mode) for storage in ("db3", "mcap") for mode in ("FILE", "MESSAGE")),
    ("mcap", "STORAGE"),
    ("bag", "BZ2"),
    ("bag", "LZ4"),
]


@pytest.fixture
def replay(beat, params):
    return lambda path, *more: beat.json("replay", path, "--params", params, *more)


def overwrite(file, at, size=4096, byte=b"\0"):
    data = file.read_bytes()
    file.write_bytes(data[:at] + byte * size + data[at + size :])


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_gives_the_result_of_its_csv(replay, tmp_path, storage):
    from_csv = replay(write_csv(tmp_path / "d.csv", ROWS))
    from_bag = replay(write(tmp_path, MESSAGES, storage))

    assert (from_bag["events"], from_bag["warnings"]) == (3, [])
    assert from_bag["posterior"] == pytest.approx(from_csv["posterior"], abs=1e-3)


@pytest.mark.parametrize(("storage", "compression"), COMPRESSED)
def test_a_compressed_bag_gives_the_plain_result_by_folder_or_by_file(
    replay, tmp_path, storage, compression
):
    plain = replay(write(tmp_path / "plain", MESSAGES, storage))
    bag = write(tmp_path, MESSAGES, storage, compression)

    assert plain["events"] == 3
    assert replay(bag) == replay(data_file(bag)) == plain


@pytest.mark.parametrize(
    ("storage", "compression"),
    [*((s, None) for s in STORAGES), ("mcap", "FILE"), ("mcap", "STORAGE"), ("bag", "LZ4")],
)
def test_a_truncated_bag_gives_what_is_readable_and_says_so(replay, tmp_path, storage, compression):
    bag = write(tmp_path, MESSAGES, storage, compression)
    file = data_file(bag)
    file.write_bytes(
        file.read_bytes()[: file.stat().st_size * (1 if compression == "STORAGE" else 2) // 4]
    )

    result = replay(bag)

    assert 6 < result["duration"] < 33
    assert re.search(rf"after {result['duration']:.1f} s, [^']*truncated", str(result["warnings"]))


def test_a_long_db3_gives_every_row_before_a_cut(tmp_path):
    file = data_file(write(tmp_path, MESSAGES[:2], "db3"))
    with closing(sqlite3.connect(file)) as bag, bag:
        bag.execute("DELETE FROM messages")
        rows = [(n, 1 + n % 2, n << 40, b"<%d>" % n + bytes(n % 900)) for n in range(1, 12_000)]
        bag.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
    data, types = file.read_bytes(), {"sensor_msgs/msg/Joy", "nav_msgs/msg/Odometry"}
    for share in (0.05, 0.3, 0.5, 0.66, 0.9):
        cut = data[: int(len(data) * share) // 4096 * 4096]
        file.write_bytes(cut)

        *read, loss = Database(file, types, is_copy=False)

        held = max(map(int, re.findall(rb"<(\d+)>\0", cut)))
        assert [record[1:] for record in read] == [row[2:] for row in rows[:held]], share
        assert f"from message {held + 1} on" in loss[2].decode()


@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
@pytest.mark.parametrize("storage", STORAGES)
def test_damage_in_the_middle_loses_only_itself(replay, tmp_path, storage, byte):
    bag = write(tmp_path, MESSAGES, storage)
    overwrite(data_file(bag), data_file(bag).stat().st_size // 8192 * 4096, byte=byte)

    result = replay(bag)

    said = re.search(r"from (\S+) s to (\S+) s, .*\d (bytes|messages)", result["warnings"][0])
    assert (result["events"], result["duration"]) == (3, WHOLE)
    assert 15 < float(said[1]) < float(said[2]) < float(said[1]) + 1 < 21


@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_too_large_for_memory_gives_the_same_result(replay, monkeypatch, tmp_path, storage):
    bag = write(tmp_path, MESSAGES, storage)
    overwrite(data_file(bag), 20 * 4096)
    from_memory = replay(bag)
    monkeypatch.setattr("beat_tools.logs.bags.KEPT", 10_000)

    assert from_memory["events"] == 3
    assert replay(bag) == from_memory


def test_a_damaged_compressed_chunk_loses_only_itself(replay, tmp_path):
    bag = write(tmp_path, MESSAGES, "bag", "BZ2")
    overwrite(bag, [found.start() for found in re.finditer(b"BZh9", bag.read_bytes())][2] + 200, 64)

    result = replay(bag)

    assert (result["events"], result["duration"]) == (3, WHOLE)
    assert "cannot be decompressed" in result["warnings"][0]


@pytest.mark.parametrize("storage", ["mcap", "bag"])
def test_topics_whose_names_are_damaged_are_found_in_the_index(replay, tmp_path, storage):
    bag = write(tmp_path, MESSAGES, storage)
    overwrite(data_file(bag), 100, 12_000)

    result = replay(bag)

    assert (result["events"], result["duration"]) == (3, pytest.approx(35.5, abs=0.5))
    assert "before the log begins" in result["warnings"][0]


@pytest.mark.parametrize("storage", STORAGES)
def test_damage_anywhere_is_harmless_or_told(replay, capsys, tmp_path, rng, storage):
    bag = write(tmp_path, MESSAGES[:400], storage)
    file = data_file(bag)
    whole, data = replay(bag), file.read_bytes()
    for at in rng.integers(len(data) - 4096, size=10).tolist():
        file.write_bytes(data)
        overwrite(file, at - at % 512)
        try:
            result = replay(bag)
        except SystemExit:
            assert "too damaged" in capsys.readouterr().err
        else:
            assert result == whole or result["warnings"], at


@pytest.mark.parametrize("storage", STORAGES)
def test_one_undecodable_message_loses_only_itself(replay, tmp_path, storage):
    messages = list(MESSAGES)
    messages[201] = (*messages[201][:3], b"\0\1\0\0junk")

    result = replay(write(tmp_path, messages, storage))

    assert (result["events"], result["duration"]) == (3, WHOLE)
    (warning,) = result["warnings"]
    assert "1 of the messages on /joy cannot be decoded, the first at 5.0 s" in warning


@pytest.mark.parametrize("by_file", [False, True])
def test_a_killed_recording_is_read_with_its_wal_and_left_unchanged(replay, tmp_path, by_file):
    whole = data_file(write(tmp_path, MESSAGES, "db3"))
    expected, killed = replay(whole), tmp_path / "killed"
    with closing(sqlite3.connect(whole, isolation_level=None)) as recorder:
        late = recorder.execute("SELECT * FROM messages WHERE id > 300").fetchall()
        recorder.executescript(
            "DELETE FROM messages WHERE id > 300; VACUUM; PRAGMA journal_mode = WAL; BEGIN"
        )
        recorder.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        recorder.execute("COMMIT")
        shutil.copytree(whole.parent, killed, ignore=shutil.ignore_patterns("*.yaml"))
    before = contents(killed)
    for path in (*killed.iterdir(), killed):
        path.chmod(0o555)

    result = replay(killed / whole.name if by_file else killed)

    killed.chmod(0o755)
    assert result | {"warnings": []} == expected
    assert contents(killed) == before


@pytest.mark.parametrize("storage", ["db3", "mcap"])
@pytest.mark.parametrize("fate", ["whole", "missing", "empty", "junk"])
def test_a_split_bag_loses_only_its_bad_part(replay, tmp_path, storage, fate):
    bag = write(tmp_path, MESSAGES, storage)
    data_file(bag).unlink()
    parts = [bag / f"d_{n}.{storage}" for n in (8, 9, 10)]
    for part, messages in zip(
        parts, (MESSAGES[:480], MESSAGES[480:960], MESSAGES[960:]), strict=True
    ):
        data_file(write(tmp_path / part.stem, messages, storage)).rename(part)
    about = yaml.safe_load((bag / "metadata.yaml").read_text())
    about["rosbag2_bagfile_information"]["relative_file_paths"] = [part.name for part in parts]
    (bag / "metadata.yaml").write_text(yaml.safe_dump(about))
    if fate == "missing":
        parts[1].unlink()
    elif fate != "whole":
        parts[1].write_bytes(b"junk" * 2000 * (fate == "junk"))

    result = replay(bag)

    assert result["duration"] == WHOLE
    if fate == "whole":
        assert (result["events"], result["warnings"]) == (3, [])
    else:
        assert result["events"] == 2
        assert re.search(rf"from 12.0 s to 24.0 s, .*d_9.{storage}", result["warnings"][0])
        assert "480 of 1440 messages are lost" in result["warnings"][1]


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(
    "clock",
    [
        lambda n, t: t * (n >= 20),
        lambda n, t: t - START * (n < 600),
        lambda n, t: t - START * (n >= 600),
        lambda n, t: t - 10 * (n >= 600),
    ],
    ids=["starts at 0", "set forward", "set to 0", "set back 10 s"],
)
def test_a_bag_is_read_across_a_jump_of_its_clock(replay, tmp_path, storage, clock):
    messages = [(clock(n, t), *rest) for n, (t, *rest) in enumerate(MESSAGES)]

    result = replay(write(tmp_path, messages, storage))

    assert (result["events"], result["duration"]) == (3, pytest.approx(35.75, abs=0.3))
    (warning,) = result["warnings"]
    assert "the clock jumps" in warning


def test_a_pause_in_the_recording_is_not_a_lost_pad(replay, tmp_path):
    result = replay(write(tmp_path, MESSAGES[:80] + MESSAGES[160:]))

    assert (result["events"], result["duration"]) == (3, WHOLE)
    (warning,) = result["warnings"]
    assert "from 2.0 s to 4.0 s, nothing was recorded" in warning


@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_written_topic_by_topic_is_read_by_time(replay, tmp_path, storage):
    by_topic = write(tmp_path / "by_topic", MESSAGES[::2] + MESSAGES[1::2], storage)

    assert replay(by_topic) == replay(write(tmp_path, MESSAGES, storage))


@pytest.mark.parametrize("name", ["x.bag", "x.db3", "x.mcap", "x.mcap.zstd"])
@pytest.mark.parametrize("size", [0, 3, 5000])
def test_what_is_no_bag_is_refused(beat, params, tmp_path, name, size):
    (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(size))

    assert "is not a bag" in beat.refuses("replay", tmp_path / name, "--params", params)


def test_a_file_that_the_metadata_does_not_list_is_read_too(replay, tmp_path):
    half = len(MESSAGES) // 2
    bag, rest = write(tmp_path / "a", MESSAGES[:half]), write(tmp_path / "b", MESSAGES[half:])
    data_file(rest).rename(bag / "d_1.mcap")

    result = replay(bag)

    assert (result["duration"], result["events"]) == (WHOLE, 3)


@pytest.mark.parametrize("compression", ["NONE", "LZ4", "ZSTD"])
def test_a_file_from_the_mcap_library_is_read_whole(replay, tmp_path, compression):
    reading, writing = (pytest.importorskip(f"mcap.{part}") for part in ("reader", "writer"))
    with data_file(write(tmp_path, MESSAGES)).open("rb") as file:
        records = list(reading.make_reader(file).iter_messages())
    with (tmp_path / "copy.mcap").open("wb") as file:
        writer = writing.Writer(file, 100_000, writing.CompressionType[compression])
        writer.start("ros2")
        channels = {}
        for schema, channel, message in records:
            if channel.id not in channels:
                key = writer.register_schema(schema.name, schema.encoding, schema.data)
                channels[channel.id] = writer.register_channel(channel.topic, "cdr", key)
            writer.add_message(channels[channel.id], message.log_time, message.data, 0)
        writer.finish()

    result = replay(tmp_path / "copy.mcap")

    assert (result["duration"], result["events"], result["warnings"]) == (WHOLE, 3, [])
