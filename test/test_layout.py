"""The layout that docs/architecture.md describes."""

import ast
import graphlib
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("beat_core", "beat_ros", "beat_tools")
MOST_MODULES, LONGEST_CHAIN = 10, 5
ROS = {"rclpy", "rcl_interfaces", "builtin_interfaces", "launch", "launch_ros", "std_srvs"}
ROS |= {f"{kind}_msgs" for kind in ("diagnostic", "geometry", "nav", "rosgraph", "sensor", "std")}
ROS |= {"visualization_msgs", "beat_teleop", "tf2_msgs"}
SHARED = {"beat_core.arrays", "beat_core.errors", "beat_core.names"}
# Each folder may import what it names here, and whatever those may import.
TABLE = {
    "beat_core.mdp": {"numpy", "scipy"},
    "beat_core.bayes": {"beat_core.mdp"},
    "beat_core.settings": {"yaml"},
    "beat_core.teleop": {"beat_core.settings", "numpy"},
    "beat_core.robot": {"beat_core.bayes", "beat_core.teleop"},
    "beat_core.store": {"beat_core.robot", "filelock"},
    "beat_core.game": {"beat_core.bayes", "beat_core.settings"},
    "beat_core.sim": {"beat_core.robot", "numba", "PIL"},
    "beat_ros": {"beat_core.store", "beat_core.game", "beat_core.sim", *ROS},
}
TOUCH_FILES = {"beat_core.robot.array_files", "beat_core.settings.yaml_files"}
TOUCH_FILES |= {"beat_core.sim.places.map_file"}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}
FOLDERS = sorted(name for name, path in FILES.items() if path.name == "__init__.py")


@cache
def all_imports(module):
    """Return the modules that a module imports, anywhere in its text."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            wholes = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {whole if whole in FILES else node.module for whole in wholes}
    return found


def imports(module):
    """Return those of them that are not Python's own."""
    return {
        name
        for name in all_imports(module)
        if name.partition(".")[0] not in sys.stdlib_module_names
    }


def within(module, folder):
    return f"{module}.".startswith(f"{folder}.")


def modules_in(folder):
    return [module for module in FILES if within(module, folder)]


def allowed(folder):
    return {folder}.union(*map(allowed, TABLE.get(folder, ())))


def longest_chain(module, among):
    return [
        module,
        *max((longest_chain(m, among) for m in imports(module) & among), key=len, default=[]),
    ]


@pytest.mark.parametrize("folder", TABLE)
def test_a_folder_imports_only_what_the_table_allows(folder):
    forbidden = {
        (module, name)
        for module in modules_in(folder)
        for name in imports(module) - SHARED
        if not any(within(name, other) for other in allowed(folder))
    }

    assert modules_in(folder)
    assert not forbidden


def test_the_table_covers_the_core_and_the_shared_modules_import_nothing_of_ours():
    outside = {m for m in modules_in("beat_core") if not any(within(m, row) for row in TABLE)}

    assert outside == {"beat_core", *SHARED}
    assert {name.partition(".")[0] for module in SHARED for name in imports(module)} <= {"numpy"}


def test_no_import_leads_in_a_circle():
    graph = {module: imports(module) & FILES.keys() for module in FILES}

    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(FILES)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_is_small_and_says_what_it_is_for(folder):
    docstring = ast.get_docstring(ast.parse(FILES[folder].read_text(encoding="utf-8")))

    assert len(list(FILES[folder].parent.glob("*.py"))) - 1 <= MOST_MODULES
    assert len(docstring.splitlines()) >= 3


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_chain_of_imports_in_a_folder_is_long(folder):
    """Subfolders count too, except those of the three packages, which are folders of their own."""
    among = set(modules_in(folder))
    if folder in PACKAGES:
        among = {module for module in among if FILES[module].parent == FILES[folder].parent}

    chain = max((longest_chain(module, among) for module in among), key=len)

    assert len(chain) - 1 <= LONGEST_CHAIN, chain


def test_the_tests_mirror_the_folders():
    tested = {path.parent.relative_to(ROOT / "test") for path in ROOT.glob("test/*/**/test_*.py")}

    assert {".".join(folder.parts) for folder in tested} <= set(FOLDERS)


def test_the_exported_names_come_from_the_core_alone():
    assert all(within(name, "beat_core") for name in imports("beat_core"))


@pytest.mark.parametrize("module", modules_in("beat_core"))
def test_the_core_reads_no_clock_environment_or_global_random_state_and_few_files(module):
    tree = ast.parse(FILES[module].read_text(encoding="utf-8"))
    modules = {name.partition(".")[0] for name in all_imports(module)}
    fields = ("id", "attr", "name")
    words = {getattr(node, field, "") for node in ast.walk(tree) for field in fields}
    drawn = re.findall(r"(?:np\.random\.|numpy\.random import )(\w+)", ast.unparse(tree))

    assert not modules & {"time", "datetime", "random", "secrets", "threading", "logging"}
    assert not words & {"environ", "getenv", "__import__"}
    assert module == "beat_core" or "importlib" not in modules
    assert set(drawn) <= {"Generator", "default_rng"}
    assert "default_rng()" not in ast.unparse(tree)
    assert module in TOUCH_FILES or not words & {"open", "read_text", "read_bytes", "write_text"}


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("beat_tools.cli", "numpy"),
        ("beat_core.teleop.command_path", "scipy"),
        ("beat_core.robot.learning_path", "scipy"),
    ],
)
def test_starting_up_leaves_heavy_libraries_alone(module, heavy):
    code = f"import sys, {module}; print({heavy!r} in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
