"""Says what pip installs: the three packages, with `config/` placed inside `beat_core`."""

import sys

from setuptools import __version__, find_packages, setup

# An older one ignores pyproject.toml, and installs an empty package named UNKNOWN.
if int(__version__.partition(".")[0]) < 61:
    sys.exit("this pip builds with the system's old setuptools: run 'pip install -U pip' first")

setup(
    packages=[*find_packages(include=["beat_*"]), "beat_core.config", "beat_core.config.maps"],
    package_dir={"beat_core.config": "config"},
    package_data={"": ["*.html", "*.rviz", "*.xml", "*.yaml", "py.typed", "starters/*.npz"]},
    include_package_data=False,
)
