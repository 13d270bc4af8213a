"""Says how to install a missing library, in a way that this Python allows."""

import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

VENV = "~/beat-venv"
# What to install for each optional library.
PACKAGES = {
    **dict.fromkeys(("rosbags", "lz4", "backports"), "'rosbags>=0.11.11,<0.12'"),
    **dict.fromkeys(("matplotlib", "jinja2"), "matplotlib jinja2"),
    **dict.fromkeys(("quantecon", "psutil"), "quantecon psutil"),
    "pygame": "pygame-ce",
    "numba": "numba",
    "PIL": "pillow",
    "distributed": "distributed",
}


def advice(error: ModuleNotFoundError) -> str:
    """Return what to do about a missing optional library; "" if it is not one."""
    library = (error.name or "").partition(".")[0]
    if library == "rclpy":
        return "this needs rclpy: source ROS 2, or use scripts/env in a clone"
    if library not in PACKAGES:
        return ""
    install = f"-m pip install {PACKAGES[library]}"
    is_managed = Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists()
    if is_managed and sys.prefix == sys.base_prefix:
        # PEP 668 keeps pip out of this Python. The new environment still sees what rosdep gave.
        return (
            f"this needs {library}. Run: sudo apt install python3-venv && {sys.executable} -m venv "
            f"--system-site-packages {VENV} && . {VENV}/bin/activate && python3 {install}"
            f" (in each new shell, run . {VENV}/bin/activate before beat)"
        )
    get_pip = "" if find_spec("pip") else "sudo apt install python3-pip && "
    return f"this needs {library}. Run: {get_pip}{sys.executable} {install}"
