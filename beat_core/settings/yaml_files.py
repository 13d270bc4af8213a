"""Reading YAML as people type it: parameter files and maps.

Every single value is returned as the text that was written, or None where there is none. Only its
reader knows whether 007 is a number or a name.
"""

import functools
from pathlib import Path
from typing import Any

import yaml

from beat_core.errors import BeatError
from beat_core.settings.paths import at_home

MAX_YAML_BYTES = 1 << 20
MAX_REPEATED = 20_000  # names and values that aliases may add to those written out
STANDARD_TAG = "tag:yaml.org,2002:"


def read_yaml(path: str | Path) -> dict[str, Any]:
    """Return the mapping that a YAML file holds."""
    try:
        with at_home(path).open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_YAML_BYTES + 1).replace("\N{NO-BREAK SPACE}", " ")
    except OSError as error:
        raise BeatError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > MAX_YAML_BYTES:
        raise BeatError(f"{path} is over the limit of {MAX_YAML_BYTES >> 20} MB for a YAML file")
    content = parse_yaml(text, str(path))
    if not isinstance(content, dict):
        found = "is empty" if content is None else "does not hold 'name: value' lines"
        raise BeatError(f"{path} {found}")
    return content


def parse_yaml(text: str, source: str) -> object:
    """Return the dictionaries, lists and text of a YAML document. `source` names it in errors."""

    @functools.cache
    def size(node: yaml.Node) -> int:
        """Count the names and values without expanding the aliases, which could take for ever."""
        if isinstance(node, yaml.MappingNode):
            return 1 + sum(size(key) + size(value) for key, value in node.value)
        return 1 + sum(map(size, node.value)) if isinstance(node, yaml.SequenceNode) else 1

    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if root is not None and size(root) > len(text) + MAX_REPEATED:
            raise BeatError(f"{source} repeats over {MAX_REPEATED} names and values by aliases")
        return None if root is None else _content(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise BeatError(f"{source}, line {line}: not valid YAML: {error.problem!s:.120}") from None
    except BeatError:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise BeatError(f"{source} is not YAML text in UTF-8: {error!s:.120}") from None
    except RecursionError:
        raise BeatError(f"{source} is nested too deeply, or holds itself by an alias") from None


def _content(node: yaml.Node) -> object:
    """Read a node by its shape, as ROS does, so that launch_ros's !!python/tuple is a list."""
    if not node.tag.startswith(STANDARD_TAG):
        raise _fault(node, f"the tag {node.tag} is not supported")
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == f"{STANDARD_TAG}null" else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_content(item) for item in node.value]
    yaml.constructor.SafeConstructor().flatten_mapping(node)  # type: ignore[arg-type]
    mapping: dict[str, object] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _fault(key, "a list or mapping stands where a name should")
        _join(mapping, key.value, _content(value))
    return mapping


def _join(mapping: dict[str, object], key: str, value: object) -> None:
    """Join the mappings under a repeated key, as ROS does, where PyYAML drops all but one."""
    earlier = mapping.get(key)
    if isinstance(earlier, dict) and isinstance(value, dict):
        for name, item in value.items():
            _join(earlier, name, item)
    elif not (isinstance(earlier, dict) and value is None):
        mapping[key] = value


def _fault(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
