"""Prints the manual's parameter tables from their declarations: python -m beat_tools.manual."""

import json
from collections.abc import Mapping

from beat_core.game.settings import GAME_PILOT
from beat_core.settings.declaration import Parameter
from beat_core.settings.parameters import PARAMETERS


def parameter_table(parameters: Mapping[str, Parameter]) -> str:
    """Return a Markdown table."""
    rows = [
        f"| `{p.name}` | `{json.dumps(p.default)}` | {p.allowed} | {p.description} |"
        for p in parameters.values()
    ]
    return "\n".join(["| Parameter | Default | Allowed | Meaning |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    print(parameter_table(PARAMETERS), parameter_table(GAME_PILOT), sep="\n\n")
