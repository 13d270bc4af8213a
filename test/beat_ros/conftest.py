import pytest


@pytest.fixture(scope="session")
def ros():
    rclpy = pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    rclpy.init(args=[], signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


@pytest.fixture
def rig(ros, tmp_path):  # noqa: ARG001
    from rig import Rig

    rig = Rig(tmp_path)
    yield rig
    rig.close()
    assert "Traceback" not in rig.log
