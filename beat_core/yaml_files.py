"""Reading YAML as people type it: parameter files and maps."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from beat_core.errors import BeatError
from beat_core.files import at_home

MAX_YAML_BYTES = 1 << 20


class _Loader(yaml.SafeLoader):
    """Joins the mappings under a repeated key, as ROS does, where PyYAML drops all but one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:  # noqa: ARG002, FBT001, FBT002
        self.flatten_mapping(node)
        mapping: dict[Any, Any] = {}
        for key, value in self.construct_pairs(node, deep=True):
            both = isinstance(value, dict) and isinstance(mapping.get(str(key)), dict)
            mapping[str(key)] = {**mapping[str(key)], **value} if both else value
        return mapping


def read_yaml(path: str | Path) -> dict[str, Any]:
    """Return the mapping that a YAML file holds."""
    try:
        with at_home(path).open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_YAML_BYTES + 1).replace("\N{NO-BREAK SPACE}", " ")
    except OSError as error:
        raise BeatError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > MAX_YAML_BYTES:
        raise BeatError(f"{path} is over the limit of {MAX_YAML_BYTES >> 20} MB for a YAML file")
    try:
        content = yaml.load(text, _Loader)  # noqa: S506 - a SafeLoader
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise BeatError(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BeatError(f"{path} is not YAML text in UTF-8: {error}") from None
    if not isinstance(content, dict):
        found = "is empty" if content is None else "does not hold 'name: value' lines"
        raise BeatError(f"{path} {found}")
    return content
