"""Reads a log of any kind."""

from pathlib import Path

from beat_core.errors import BeatError
from beat_tools.logs.source import Sink, Source, Span

BAG_SUFFIXES = (".bag", ".active", ".db3", ".mcap", ".zstd")


def read_log(source: Source, sink: Sink) -> Span:
    """Give every sample of a log to the sink, in order."""
    path = Path(source.path)
    try:
        if path.is_dir() or path.suffix.lower() in BAG_SUFFIXES:
            from beat_tools.logs.bags import read_bag

            return read_bag(source, sink)
        from beat_tools.logs.csv_log import read_csv

        return read_csv(source, sink)
    except OSError as error:
        raise BeatError(f"cannot read {path}: {error.strerror or 'no such file'}") from None
