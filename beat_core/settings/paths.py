"""Where the files lie that settings name."""

import os
from pathlib import Path


def at_home(path: str | Path) -> Path:
    """Expand a leading ~, which no shell has done for a path from a parameter file."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises on an unknown user


def shipped(*parts: str) -> Path:
    """Return the path of a map or preset from `config/`, installed or in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "config"
    return (installed if installed.is_dir() else package.parent / "config").joinpath(*parts)
