"""Nothing stands between a reason to stop and the zero."""

import contextlib
import os
import signal
import sys

import pytest

pytest.importorskip("rclpy")

import hazards
from drives import crashing, feed, scripted, starter
from geometry_msgs.msg import TwistStamped
from hazards import STAMPED, hung_mount, logs, says, stops_on_time
from rcl_interfaces.msg import Log
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rig import PLAYED, ZERO

from beat_core import RobotAdapter
from beat_core.robot.profile import Profile
from beat_core.store.records import SavedProfile
from beat_core.store.store import Store

ADAPTING = {**STAMPED, "mode": "adapt"}
# Each Joy brings as much output as a pipe holds, written as native code writes it.
FLOOD = """
import ctypes
from beat_core.teleop.pad import Pad
sound, write = Pad.read, ctypes.PyDLL(None).write
def joy(*args):
    for stream in (1, 2):
        write(stream, b"x" * 65536, 65536)
    return sound(*args)
Pad.read = joy
"""
# As when the thread that takes SIGCONT loses the CPU before the signal's handler has run.
SLOW_HANDLER = """
import signal, threading
install = signal.signal
def slowed(number, handler):
    late = lambda *args: threading.Timer(0.2, handler, args).start()
    return install(number, late if number == signal.SIGCONT else handler)
signal.signal = slowed
"""


def begin_to_set(rig, name, value):
    client = rig.node.create_client(SetParameters, "beat_node/set_parameters")
    rig.until(client.service_is_ready)
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    rig.drive([0, 1])
    return client.call_async(request)


@pytest.mark.parametrize("use_stdout", ["0", "1"])
def test_a_full_console_delays_neither_the_stop_nor_rosout_nor_the_exit(rig, use_stdout):
    lines = rig.listen(
        Log, "/rosout", QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    source, sink = os.pipe()
    with open(source, "rb"), open(sink, "wb", 0) as pipe:  # noqa: PTH123
        environment = {**os.environ, "RCUTILS_LOGGING_USE_STDOUT": use_stdout}
        hazards.start(rig, STAMPED, FLOOD, output=pipe, env=environment)
        os.set_blocking(sink, False)
        while pipe.write(b"x"):
            pass
        os.set_blocking(sink, True)

        rig.drive([0, 1])

        assert stops_on_time(rig)
        mine = rig.namespace[1:]
        rig.until(lambda: any(mine in line.name and "stopped: no" in line.msg for line in lines))
        assert rig.stop(signal.SIGTERM) == 0


def test_the_log_file_is_kept_and_a_hung_one_delays_nothing(rig, tmp_path):
    folder = tmp_path / "logs"
    environment = {**os.environ, "ROS_LOG_DIR": str(folder)}
    hazards.start(rig, STAMPED, hung_mount(folder), env=environment).drive([0, 1])

    assert stops_on_time(rig)
    assert not list(folder.glob("*.log"))  # so rcl has none of its own, which it would wait for
    (folder / "hung").unlink()
    rig.until(lambda: any("stopped: no Joy" in log.read_text() for log in folder.glob("*.log")))
    assert "model: starter" in next(folder.glob("*.log")).read_text()  # the start-up line


def test_a_middleware_that_cannot_start_is_heard(rig):
    process = rig.beat_node({}, env={**os.environ, "ROS_DOMAIN_ID": "250"})

    assert process.wait(30) != 0
    assert "port number is too high" in rig.log


def test_a_model_that_would_hang_is_refused_and_delays_neither_the_stop_nor_the_exit(rig, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    hazards.start(rig, STAMPED, hung_mount(tmp_path / "mount"))
    starter().save(tmp_path / "mount" / "m.npz")
    for path in (str(tmp_path / "fifo"), str(tmp_path / "mount" / "m.npz")):
        answer = begin_to_set(rig, "model", path)

        assert stops_on_time(rig)
        rig.until(answer.done, timeout=10)
        (result,) = answer.result().results
        assert (result.successful, path in result.reason) == (False, True)
    assert rig.fresh_status()["model"] == "starter"
    assert rig.stop(signal.SIGTERM) == 0


def test_a_store_that_hangs_under_way_delays_neither_the_stop_nor_the_exit(rig, tmp_path):
    hazards.start(rig, {**ADAPTING, "operator": "ada"}, hung_mount(tmp_path / "store"))

    begin_to_set(rig, "data_dir", str(tmp_path / "store"))

    assert stops_on_time(rig)
    says(rig, "still reading")
    assert rig.stop(signal.SIGTERM) == 0


def test_until_a_slow_store_gives_the_profile_the_robot_drives_at_the_lowest_level(rig, tmp_path):
    store = Store(tmp_path / "store", print)
    ada = feed(RobotAdapter(starter()), scripted(crashing, 24, rate=20))
    ada.decision.move_to(2)
    store.save_profile(SavedProfile("ada", 4e9, Profile.of(ada.decision)))
    values = {**ADAPTING, "operator": "ada", "data_dir": str(store.path)}
    hazards.start(rig, values, hung_mount(store.path))

    assert rig.drive([0, 1])[0] == pytest.approx(1.2 * 0.4)
    says(rig, "still reading")
    (store.path / "hung").unlink()

    rig.until(lambda: "still reading" not in rig.statuses[-1]["message"])
    levels = [status["level"] for status in rig.statuses]
    assert (set(levels), levels[-1]) == ({"0.4", "0.5"}, "0.5")


def test_a_parameter_file_that_never_opens_does_not_make_it_deaf_to_signals(rig, tmp_path):
    os.mkfifo(tmp_path / "p.yaml")
    process = rig.beat_node({}, [tmp_path / "p.yaml"])

    with (tmp_path / "p.yaml").open("w"):  # returns once the node has opened it too
        process.terminate()

        assert process.wait(10) in (-signal.SIGTERM, 2)


def test_once_it_spins_its_own_thread_opens_no_file_and_starts_no_process(rig, tmp_path):
    spy = """
import os, sys
def spy(event, args):
    if event in ("open", "import", "os.listdir", "os.scandir", "os.mkdir", "subprocess.Popen"):
        frame = sys._getframe()
        while frame and frame.f_code.co_name != "spin_once":
            frame = frame.f_back
        if frame:
            os.write(2, f"WAITED FOR {event} {args[0]}\\n".encode())
sys.addaudithook(spy)
"""
    hazards.start(rig, {**ADAPTING, **PLAYED}, spy)
    starter().save(tmp_path / "m.npz")
    changes = {"data_dir": str(tmp_path / "store"), "operator": "ada", "rumble": True}
    changes |= {"mux_topic": "out", "stop_topic": "halt", "selector": "thompson"}
    changes |= {"model": str(tmp_path / "m.npz"), "scale_linear.x": 2.0, "joy_timeout": 0.5}
    for name, value in changes.items():
        assert rig.set(name, value).successful
        if name == "operator":
            rig.play(scripted(crashing, 13, rate=10)[1:] * [1, 0.9, *[1] * 6])

    rig.drive([0, 1])
    logs(rig, "stopped: no Joy")

    assert Store(changes["data_dir"], print).drive_files()
    assert rig.stop() == 0
    assert "WAITED FOR" not in rig.log


def test_a_subscriber_that_has_stalled_delays_nothing(rig):
    code = (
        "import rclpy; from geometry_msgs.msg import TwistStamped as T; rclpy.init(); "
        f"n = rclpy.create_node('base'); n.create_subscription(T, '{rig.namespace}/cmd_vel', "
        "lambda _: print('heard', flush=True), 10); rclpy.spin(n)"
    )
    base = rig.spawn([sys.executable, "-c", code])
    rig.start(STAMPED, kind=TwistStamped).drive([0, 1])
    logs(rig, "heard", lambda: rig.send([0, 0]))
    base.send_signal(signal.SIGSTOP)
    try:
        rig.drive([0, 1])
        rig.hold([0, 1], seconds=0.7, gaps=(0.001,))

        assert stops_on_time(rig)
        assert rig.stop() == 0
    finally:
        base.kill()


def test_an_uncaught_exception_sends_the_zero_and_is_shown(rig, tmp_path):
    fault = """
from beat_core.teleop.pad import Pad
sound = Pad.read
Pad.read = lambda self, now, axes, buttons: 1 / (axes[0] - 1) and sound(self, now, axes, buttons)
"""
    with (tmp_path / "output").open("w") as output:
        hazards.start(rig, {**STAMPED, "joy_timeout": 0}, fault, output=output).drive([0, 1])

    rig.send([1, 1])

    rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)
    assert rig.process.wait(10) == 1
    assert "ZeroDivisionError" in (tmp_path / "output").read_text()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_that_ends_it_sends_the_zero_first(rig, name):
    rig.start({**STAMPED, "joy_timeout": 0}, kind=TwistStamped).drive([0, 1])

    assert hazards.seconds_from_signal(rig, getattr(signal, name)) < 0.15 + hazards.LATEST
    assert rig.process.wait(30) == 0
    rig.until(lambda: rig.commands[-3:] == [ZERO] * 3, timeout=10)


def test_a_message_that_is_in_hand_when_a_signal_comes_is_not_acted_out(rig):
    interrupted = """
import signal
from beat_core.teleop.pad import Pad
sound = Pad.read
def joy(self, now, axes, buttons):
    if axes[0]:
        signal.raise_signal(signal.SIGTERM)
    return sound(self, now, axes, buttons)
Pad.read = joy
"""
    hazards.start(rig, {**STAMPED, "joy_timeout": 0}, interrupted).drive([0, 1])

    rig.send([1, 1])

    rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)
    assert not any(command[5] for command in rig.commands)


def test_it_ends_even_if_leaving_the_graph_hangs(rig):
    hang = "import ctypes, rclpy; rclpy.shutdown = lambda: ctypes.PyDLL(None).sleep(60)"
    hazards.start(rig, {**STAMPED, "joy_timeout": 0}, hang).drive([0, 1])

    rig.process.terminate()

    assert rig.process.wait(15) == -signal.SIGALRM
    rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)


def test_every_other_signal_that_would_end_it_is_caught_too(rig):
    psutil = pytest.importorskip("psutil")
    rig.start({**STAMPED, "joy_timeout": 0}, kind=TwistStamped).drive([0, 1])
    names = "HUP QUIT USR1 USR2 ALRM VTALRM PROF XCPU IO PWR SYS TRAP ABRT RTMIN RTMAX"
    rig.process.send_signal(signal.SIGSTOP)  # so that all of them reach it
    rig.until(lambda: psutil.Process(rig.process.pid).status() == psutil.STATUS_STOPPED)
    for name in names.split():
        rig.process.send_signal(getattr(signal, f"SIG{name}"))

    assert rig.stop(signal.SIGCONT) == 0
    rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)


@pytest.mark.parametrize("prelude", ["", SLOW_HANDLER], ids=["usual", "slow handler"])
def test_suspending_sends_the_zero_first_and_continuing_needs_a_centred_stick(rig, prelude):
    psutil = pytest.importorskip("psutil")
    # In a group of its own, as a shell's job is. An orphaned group cannot be suspended.
    hazards.start(rig, {**STAMPED, "joy_timeout": 0}, f"import os; os.setpgid(0, 0){prelude}")
    process = psutil.Process(rig.process.pid)
    for number in (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGSTOP):
        rig.drive([0, 1])
        try:
            if number == signal.SIGSTOP:
                process.send_signal(number)
            else:
                assert hazards.seconds_from_signal(rig, number) < 0.15 + hazards.LATEST
            rig.until(lambda: process.status() == psutil.STATUS_STOPPED, timeout=10)
            rig.hold([0, 0], seconds=0.08)  # these are old news by the time that they are read
            rig.hold([0, 1], seconds=0.08)
            before = len(rig.twists)
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()

        for enable in (1, 0, 1):
            rig.hold([0, 1], [enable], seconds=0.15)

        rig.until(lambda: rig.commands[-1] == ZERO, timeout=10)
        assert not any(map(any, rig.commands[before:]))
    assert rig.drive([0, 1])[0] == 1.2
