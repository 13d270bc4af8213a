"""Puts a real `beat_node` in trouble, and times its stop by its own stamps."""

import subprocess
import sys

from geometry_msgs.msg import TwistStamped
from rclpy.time import Time
from rig import FIXED, ZERO

from beat_ros.launch.processes import Process

STAMPED = {**FIXED, "publish_stamped_twist": True}
LATEST = 0.3  # seconds by which a stop may miss its moment, on a loaded machine
# While FOLDER/hung exists, opening or listing anything in FOLDER blocks, as on a hung mount.
HUNG_MOUNT = """
import os, sys, time
def hang(event, args):
    if event in ("open", "os.listdir", "os.scandir", "os.mkdir") and FOLDER in str(args[0]):
        while os.path.exists(FOLDER + "/hung"):
            time.sleep(0.05)
sys.addaudithook(hang)
"""


def hung_mount(folder):
    folder.mkdir(exist_ok=True)
    (folder / "hung").touch()
    return f"FOLDER = {str(folder)!r}{HUNG_MOUNT}"


def start(rig, values, prelude="", kind=TwistStamped, output=None, **options):
    """Start the node after some code has run in its process, perhaps with an output of its own."""
    words = Process("beat_node", rig.namespace, values, (), {"/clock": "clock"}).command()[1:]
    code = f"{prelude}\nfrom beat_ros.programs import beat_node\nbeat_node()"
    command = [sys.executable, "-c", code, *words]
    if output is None:
        rig.process = rig.spawn(command, **options)
    else:
        rig.process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        rig.processes.append(rig.process)
    return rig.connect(kind)


def seconds_to_stop(rig):
    """Wait for a zero, and return how long after the last moving command it was sent."""
    rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)
    last = max(n for n, command in enumerate(rig.commands) if any(command))
    moving, stop = (Time.from_msg(twist.header.stamp) for twist in rig.twists[last : last + 2])
    return (stop - moving).nanoseconds / 1e9


def seconds_from_signal(rig, number):
    """Send a signal, and return how long after it the first zero was sent."""
    began = rig.node.get_clock().now().nanoseconds
    rig.process.send_signal(number)
    rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)
    last = max(n for n, command in enumerate(rig.commands) if any(command))
    return (Time.from_msg(rig.twists[last + 1].header.stamp).nanoseconds - began) / 1e9


def stops_on_time(rig, timeout=0.5):
    return timeout / 2 < seconds_to_stop(rig) < timeout + LATEST


def says(rig, text, each=None):
    """Wait until the diagnostics hold some text."""
    rig.until(lambda: rig.statuses and text in rig.statuses[-1]["message"], each, timeout=20)


def logs(rig, text, each=None):
    rig.until(lambda: text in rig.log, each, timeout=20)
