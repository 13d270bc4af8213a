"""Takes the parameter files and overrides out of a node's command line."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

import yaml

from beat_core.robot.params_file import EVERY_NODE, Section, read_sections


def split_arguments(argv: Sequence[str], name: str) -> tuple[list[Section], list[str]]:
    """Take the parameters, in order, out of a ROS command line; return them and the rest."""

    def assignment(text: str) -> list[Section]:
        target, found, value = text.partition(":=")
        node, _, parameter = target.rpartition(":")
        try:
            parsed = yaml.safe_load(value)
        except yaml.YAMLError:
            parsed = value
        if not found:
            raise argparse.ArgumentTypeError(f"'{text}' is not name:=value")
        return [Section(f"{EVERY_NODE}/{node}", {parameter: "" if parsed is None else parsed})]

    parser = argparse.ArgumentParser(
        name,
        usage="%(prog)s [--ros-args --params-file FILE -p NAME:=VALUE ...]",
        allow_abbrev=False,
    )
    parser.add_argument("--params-file", dest="sources", action="append", metavar="FILE")
    parser.add_argument(
        "-p", "--param", dest="sources", action="append", type=assignment, metavar="NAME:=VALUE"
    )
    known, rest = parser.parse_known_args([word for word in argv if word != "--"])
    sources = (read_sections(s) if isinstance(s, str) else s for s in known.sources or [])
    return [section for source in sources for section in source], [name, *rest]
