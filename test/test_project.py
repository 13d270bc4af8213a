"""The rules that the project keeps as a whole."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from beat_core.game.settings import GAME_PILOT
from beat_core.settings.parameters import PARAMETERS
from beat_tools.manual import parameter_table

ROOT = Path(__file__).parents[1]
CORE = {"beat_core", "numpy", "scipy", "yaml"}
ROS = {
    "rclpy",
    "rcl_interfaces",
    "builtin_interfaces",
    "launch",
    "launch_ros",
    "std_srvs",
    "beat_teleop",
}


def imports(package):
    nodes = (
        n for path in (ROOT / package).rglob("*.py") for n in ast.walk(ast.parse(path.read_text()))
    )
    found = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found.add(node.module)
    return {name.partition(".")[0] for name in found}


def test_each_package_imports_only_what_it_may():
    libraries = {
        package: imports(package) - sys.stdlib_module_names for package in ("beat_core", "beat_ros")
    }

    assert libraries["beat_core"] <= CORE
    assert {name for name in libraries["beat_ros"] if not name.endswith("_msgs")} <= {
        *CORE,
        *ROS,
        "beat_ros",
    }
    assert "beat_ros" not in imports("beat_tools")


def test_the_core_reads_no_clock_and_no_global_random_state():
    source = "".join(path.read_text() for path in (ROOT / "beat_core").rglob("*.py"))

    assert not imports("beat_core") & {"time", "datetime", "random"}
    assert set(re.findall(r"np\.random\.(\w+)", source)) == {"Generator", "default_rng"}
    assert "default_rng()" not in source


@pytest.mark.parametrize(
    ("module", "heavy"), [("beat_tools.cli", "numpy"), ("beat_core.robot.supervisor", "scipy")]
)
def test_starting_up_leaves_heavy_libraries_alone(module, heavy):
    code = f"import sys, {module}; print({heavy!r} in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_pip_and_colcon_give_the_same_version():
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[
        1
    ]

    assert f"<version>{version}</version>" in (ROOT / "package.xml").read_text()


@pytest.mark.parametrize("table", [PARAMETERS, GAME_PILOT])
def test_the_manuals_parameters_are_the_declared_ones(table):
    assert parameter_table(table) in (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["own-interface.md", "how-it-decides.md"])
def test_the_manuals_example_prints_what_it_says(page, capsys):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", text, re.DOTALL).groups()

    exec(code, {})  # noqa: S102

    assert capsys.readouterr().out == printed


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
