"""The demo and the tests keep clear of the shared-memory ports that all processes race for."""

import re
from pathlib import Path

import pytest

pytest.importorskip("rclpy")


def test_a_node_under_the_simulations_profile_drives_with_no_shared_memory_port(rig):
    rig.start()

    assert rig.drive([0, 1])[0] == pytest.approx(1.2)
    mapped = Path(f"/proc/{rig.process.pid}/maps").read_text()
    assert not re.search(r"/fast(rtps|dds)_port\d+", mapped)
