"""RViz markers."""

from collections.abc import Sequence

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

GREY, GREEN, RED = (0.5, 0.5, 0.55), (0.2, 0.7, 0.3), (0.85, 0.2, 0.2)
BLUE = (0.4, 0.75, 0.95)


def marker(
    frame: str,
    name: str,
    kind: int,
    centre: Sequence[float],
    size: Sequence[float],
    colour: Sequence[float],
) -> Marker:
    """Return a flat shape. A later marker of the same name replaces it."""
    shape = Marker(ns=name, type=kind, action=Marker.ADD)
    shape.header.frame_id = frame
    shape.pose.position = Point(x=float(centre[0]), y=float(centre[1]))
    shape.scale = Vector3(x=float(size[0]), y=float(size[1]), z=0.2)
    shape.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
    return shape
