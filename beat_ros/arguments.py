"""Takes the parameter files and overrides out of a node's command line."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from beat_core.errors import BeatError
from beat_core.settings.layers import EVERY_NODE, Section
from beat_core.settings.params_file import read_sections
from beat_core.settings.yaml_files import parse_yaml


def read_value(text: str, source: str) -> object:
    """Read what follows := as it stands, unless it is quoted, a list, or YAML from a program."""
    is_yaml = text.startswith(("'", '"', "[")) or "\n" in text
    return parse_yaml(text, source) if is_yaml else text


def split_arguments(argv: Sequence[str], name: str) -> tuple[list[Section], list[str]]:
    """Take the parameters, in order, out of a ROS command line; return them and the rest."""
    parser = argparse.ArgumentParser(
        name,
        usage="%(prog)s [--ros-args --params-file FILE -p NAME:=VALUE ...]",
        allow_abbrev=False,
    )
    parser.add_argument("--params-file", dest="sources", action="append", type=Path, metavar="FILE")
    parser.add_argument("-p", "--param", dest="sources", action="append", metavar="NAME:=VALUE")
    known, rest = parser.parse_known_args([word for word in argv if word != "--"])
    sections = []
    for source in known.sources or []:
        sections += read_sections(source) if isinstance(source, Path) else [_override(source)]
    return sections, [name, *rest]


def _override(text: str) -> Section:
    target, found, value = text.partition(":=")
    if not found:
        raise BeatError(f"-p {text:.80} is not name:=value")
    node, _, parameter = target.rpartition(":")
    return Section(f"{EVERY_NODE}/{node}", {parameter: read_value(value, f"-p {target:.80}")})
