"""Says what pip installs: the three packages, with `config/` placed inside `beat_core`."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["beat_*"]), "beat_core.config", "beat_core.config.maps"],
    package_dir={"beat_core.config": "config"},
    package_data={"": ["*.html", "*.rviz", "*.yaml", "py.typed", "starters/*.npz"]},
    include_package_data=False,
)
