"""A parameter's one declaration, from which its checks and its documentation follow."""

from __future__ import annotations

import math
import reprlib
from dataclasses import dataclass
from typing import Any, TypeAlias

from beat_core.errors import BeatError

Value: TypeAlias = Any  # bool, int, float, str or a tuple of floats, as the default is

MAX_TEXT = 1024


@dataclass(frozen=True)
class Parameter:
    """The default's type is the parameter's. `low` and `high` bound a number, or each of many."""

    name: str
    default: Value
    description: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[Value, ...] = ()

    @property
    def allowed(self) -> str:
        """What may be given, in words."""
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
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
        try:
            converted = self._converted(value)
            if self.choices and converted not in self.choices:
                raise ValueError
        except (ValueError, TypeError, KeyError, OverflowError):
            given = "empty" if value is None else reprlib.repr(value)
            raise BeatError(f"{self.name} must be {self.allowed}, not {given}") from None
        return converted

    def _converted(self, value: Value) -> Value:
        if isinstance(self.default, tuple):
            many = isinstance(value, list | tuple)
            return tuple(map(self._number, value if many else [value]))
        if isinstance(value, list | tuple | dict | None):
            raise TypeError
        if isinstance(self.default, bool):
            return {"true": True, "false": False}[str(value).lower()]
        if isinstance(self.default, str):
            text = str(value)
            if len(text) > MAX_TEXT or "\0" in text:
                raise ValueError
            return text.lower() if self.choices else text
        number = self._number(value)
        if isinstance(self.default, int) and not number.is_integer():
            raise ValueError
        return type(self.default)(number)

    def _number(self, value: Value) -> float:
        if isinstance(value, bool) or not self.low <= float(value) <= self.high:
            raise ValueError
        return float(value)


def table(*parameters: Parameter) -> dict[str, Parameter]:
    """Index parameters by name."""
    return {parameter.name: parameter for parameter in parameters}
