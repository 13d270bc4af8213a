"""What a parameter file gives joy_node."""

from collections.abc import Sequence

from beat_core.errors import BeatError, suggestion
from beat_core.settings.declaration import Value
from beat_core.settings.layers import Section
from beat_core.settings.parameters import JOY_PARAMETERS

JOY_DEFAULTS: dict[str, Value] = {
    **{name: JOY_PARAMETERS[name].default for name in ("device_id", "deadzone", "autorepeat_rate")},
    "use_sim_time": False,  # it times its repeats by its clock, and a hand moves in real time
}


def joy_settings(sections: Sequence[Section], node: str) -> tuple[dict[str, Value], list[str]]:
    """Return joy_node's values, and warnings. If it has just one section, any namespace will do."""
    named = [section for section in sections if section.key.endswith("/joy_node")]
    mine = [section for section in sections if section.is_for(node) or named == [section]]
    values, warnings = dict(JOY_DEFAULTS), []
    for section in mine:
        for name, value in section.values.items():
            if name in JOY_PARAMETERS:
                try:
                    values[name] = JOY_PARAMETERS[name].checked(value)
                except BeatError as error:
                    raise BeatError(f"{section.source}: {error}") from None
            elif section in named:
                hint = "" if name in values else suggestion(name[:80], JOY_PARAMETERS)
                warnings.append(f"{section.source}: joy_node is not given {name[:80]!r}{hint}")
    if not any(section in named for section in mine):
        warnings += [
            f"{section.source}: not using the values for {section.key}, as joy_node is {node}"
            for section in sections
            if section not in mine and section.names & JOY_PARAMETERS.keys()
        ]
    return values, warnings
