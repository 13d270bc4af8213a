"""The manual and the packaging agree with the code."""

import re
from pathlib import Path

import pytest

from beat_core.game.settings import GAME_PILOT
from beat_core.settings.parameters import PARAMETERS
from beat_tools.manual import parameter_table

ROOT = Path(__file__).parents[1]


def test_pip_and_colcon_give_the_same_version():
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[
        1
    ]

    assert f"<version>{version}</version>" in (ROOT / "package.xml").read_text()


@pytest.mark.parametrize("table", [PARAMETERS, GAME_PILOT])
def test_the_manuals_parameters_are_the_declared_ones(table):
    assert parameter_table(table) in (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["own-interface.md", "how-it-decides.md", "lidar.md"])
def test_the_manuals_example_prints_what_it_says(page, capsys):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", text, re.DOTALL).groups()

    exec(code, {})  # noqa: S102

    assert capsys.readouterr().out == printed


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
