"""Bags of scripted drives, with any topics, clock and compression."""

from rosbags import rosbag2

from beat_tools.bench.bag_writer import drive_messages, new_bag, write_bag

STORAGES = ("db3", "mcap", "bag")


def messages_of(rows):
    """Return the time, topic, type and fields of each message of a drive."""
    return list(drive_messages(rows.tolist()))


def in_order(*messages):
    return sorted(messages, key=lambda message: message[0])


def write(folder, messages, storage="mcap", compression=None):
    """Return the path of a new bag."""
    folder.mkdir(exist_ok=True)
    bag = new_bag(folder, storage)
    if storage == "bag":
        bag.chunk_threshold = 100_000
        if compression:
            bag.set_compression(bag.CompressionFormat[compression])
    elif compression:
        bag.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    return write_bag(bag, messages)


def data_file(bag):
    return bag if bag.is_file() else next(p for p in bag.iterdir() if p.name != "metadata.yaml")
