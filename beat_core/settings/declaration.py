"""A parameter's one declaration, from which its checks and its documentation follow."""

import json
import math
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from beat_core.errors import BeatError

Value: TypeAlias = Any  # bool, int, float, str or a tuple of floats or names, as the default is

MAX_TEXT = 1024
QUOTE_IT = "give it in two pairs of quotes, as in \"'007'\""
_TRUTH = {  # the spellings of a ROS parameter file
    **dict.fromkeys(("true", "yes", "y", "on"), True),
    **dict.fromkeys(("false", "no", "n", "off"), False),
}
_BRIEF = reprlib.Repr()  # keeps a message to one short line, however large the bad value
_BRIEF.maxlevel = 1


@dataclass(frozen=True)
class Parameter:
    """The default's type is the parameter's. `low` and `high` bound a number, or each of many."""

    name: str
    default: Value
    description: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[Value, ...] = ()
    nests: bool = False  # whether it may be given as a list of lists, which ROS itself cannot hold

    @property
    def is_text(self) -> bool:
        """Whether the value is kept as it was written."""
        return isinstance(self.default, str)

    @property
    def is_names(self) -> bool:
        """Whether the value is a list of texts."""
        return isinstance(self.default, tuple) and any(isinstance(v, str) for v in self.default)

    @property
    def allowed(self) -> str:
        """What may be given, in words."""
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if self.is_names:
            return "a list of names"
        span = f"from {self.low:.10g} to {self.high:.10g}"
        return {
            bool: "true or false",
            str: f"text of up to {MAX_TEXT} characters",
            int: f"a whole number {span}",
            float: f"a number {span}",
            tuple: f"a list of numbers {span}",
        }[type(self.default)]

    def checked(self, value: object) -> Value:
        """Return a value in the parameter's type: 1 for 1.0 and "1e-5" for 1e-5 are accepted."""
        given = "empty" if value is None else _BRIEF.repr(value)
        if self.is_text and not self.choices and isinstance(value, bool | float):
            # The sender has read no as False, or 1.10 as 1.1, and what was typed cannot be known.
            raise BeatError(f"{self.name} must be text, not the value {given}: {QUOTE_IT}")
        try:
            converted = self._converted(value)
            if self.choices and converted not in self.choices:
                raise ValueError
        except (ValueError, TypeError, KeyError, OverflowError):
            raise BeatError(f"{self.name} must be {self.allowed}, not {given}") from None
        return converted

    def _converted(self, value: Value) -> Value:
        if self.nests and isinstance(value, list | tuple):
            value = json.dumps(value).replace('"', "")
        if isinstance(self.default, tuple):
            return tuple(map(_name if self.is_names else self._number, self._items(value)))
        if isinstance(value, list | tuple | dict | None):
            raise TypeError
        if isinstance(self.default, bool):
            return _TRUTH[str(value).lower()]
        if self.is_text:
            text = str(value)
            if len(text) > MAX_TEXT or "\0" in text:
                raise ValueError
            return text.lower() if self.choices else text
        number = self._number(value)
        if isinstance(self.default, int) and not number.is_integer():
            raise ValueError
        return type(self.default)(number)

    def _items(self, value: Value) -> Sequence[Value]:
        if isinstance(value, str) and (listed := re.fullmatch(r"\[(.*)\]", value.strip())):
            # `ros2 param` sends a list as text unless its items have one type, as in [1, 0.5].
            items = re.sub(r"[][]", "", listed[1]) if self.nests else listed[1]
            return items.split(",") if items.strip() else []
        return value if isinstance(value, list | tuple) else [value]

    def _number(self, value: Value) -> float:
        if isinstance(value, str) and re.fullmatch("[-+]?0([0-7]+|x[0-9a-fA-F]+)", value):
            value = int(value, 16 if "x" in value else 8)  # as ROS reads them
        if isinstance(value, bool) or not self.low <= float(value) <= self.high:
            raise ValueError
        return float(value)


def _name(value: Value) -> str:
    if not (isinstance(value, str) and re.fullmatch(rf"[^\0,]{{1,{MAX_TEXT}}}", value)):
        raise ValueError
    return value.strip(" '\"")


def table(*parameters: Parameter) -> dict[str, Parameter]:
    """Index parameters by name."""
    return {parameter.name: parameter for parameter in parameters}
