"""Draws the guard for RViz: the footprint, and where the command would take it into something."""

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from beat_core.arrays import Points
from beat_core.settings.parameters import YAW, X, Y
from beat_core.teleop.guard.lookout import Lookout
from beat_core.teleop.guard.sweep import outline
from beat_ros.base import LATCHED, BaseNode

CLEAR, SLOWED, HELD, BLIND = (0.2, 0.7, 0.3), (0.95, 0.6, 0.1), (0.85, 0.2, 0.2), (0.5, 0.5, 0.55)
POINTS_ON_A_PATH = 12


class Display:
    """Publishes `~/guard`, but only while something listens."""

    def __init__(self, node: BaseNode) -> None:
        self._publisher = node.quiet_publisher(MarkerArray, "~/guard", LATCHED)

    def show(self, lookout: Lookout | None, frame: str, *, blind: bool) -> None:
        """Draw the last ruling, in the robot's own frame."""
        if not self._publisher.get_subscription_count():
            return
        markers = [Marker(action=Marker.DELETEALL)]
        if lookout:
            ruling, shapes = lookout.ruling, _shapes(lookout)
            colour = SLOWED if min(ruling.travel, ruling.turn) < 1 else CLEAR
            colour = HELD if ruling.held else BLIND if blind else colour
            markers += [_line(name, points, colour, frame) for name, points in shapes.items()]
        self._publisher.publish(MarkerArray(markers=markers))


def _shapes(lookout: Lookout) -> dict[str, Points]:
    body, ruling = outline(lookout.footprint, 0.1), lookout.ruling
    body = np.append(body, body[0])
    if min(ruling.travel, ruling.turn) == 1 or ruling.seconds == np.inf:
        return {"footprint": body}
    seconds = np.linspace(0, ruling.seconds, POINTS_ON_A_PATH)
    turned, travel = lookout.asked[YAW] * seconds, complex(lookout.asked[X], lookout.asked[Y])
    path = travel * seconds * np.sinc(turned / (2 * np.pi)) * np.exp(0.5j * turned)
    return {"footprint": body, "path": path, "contact": path[-1] + body * np.exp(1j * turned[-1])}


def _line(name: str, points: Points, colour: tuple[float, ...], frame: str) -> Marker:
    line = Marker(ns=name, type=Marker.LINE_STRIP, frame_locked=True)
    line.header.frame_id, line.scale.x = frame, 0.02
    line.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
    line.points = [Point(x=point.real, y=point.imag) for point in points.tolist()]
    return line
