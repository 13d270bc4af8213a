"""What the operator asks for, whatever the device."""

import math
from typing import NamedTuple

Six = list[float]  # linear x, y and z, then roll, pitch and yaw, as in a Twist

ZERO: Six = [0.0] * 6


class Intent(NamedTuple):
    """One message from the operator.

    Attributes:
        shares: The motion that is asked for, as shares of the limits. Each is in -1..1, with the
            signs of the robot's own frame.
        centred: Whether the control is at rest. After a stop, that shows a person in charge.
        enabled: Whether the operator asks to drive at all.
        deadman: Whether a deadman switch is held. Pressing it anew also shows a person in charge.
        turbo: Whether the shares are of the turbo scales.
        changed_at: When the device last sent something new, in seconds. One that has lost its
            link may repeat its last message for ever.
    """

    shares: Six
    centred: bool
    enabled: bool = True
    deadman: bool = False
    turbo: bool = False
    changed_at: float = math.inf


IDLE = Intent(ZERO, centred=True, enabled=False)


class Advice(NamedTuple):
    """What to tell the user of a device when the command path stops the robot by itself."""

    silent: str  # may name the {timeout}
    frozen: str
