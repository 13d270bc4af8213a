"""Decides how much of a command may go out, so that the robot can stop short of what it sees."""

import math
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Bools, Floats, LaneBool, LaneFloat, Points
from beat_core.settings.footprint import Footprint
from beat_core.settings.parameters import Settings
from beat_core.teleop import tuning
from beat_core.teleop.guard.lidar import NOWHERE, Lidar, Mounting, Scan
from beat_core.teleop.guard.sweep import gap, seconds_to_touch

MARGINS = np.array([0.0, tuning.MARGIN])


class Verdict(NamedTuple):
    """What the guard made of a command. Each field has one entry for each robot.

    Attributes:
        travel: The share of the velocity that may go out, from 0 to 1.
        turn: The same for the turn rate.
        held: Whether that leaves the robot all but standing.
        creeps: Whether it goes on all the same, because the operator insists.
        blind: Whether a lidar cannot see.
        seconds: Until the command as it was asked would touch something; infinity if far off.
    """

    travel: Floats
    turn: Floats
    held: Bools
    creeps: Bools
    blind: Bools
    seconds: Floats


class Guard:
    """Keeps the latest obstacles, and judges commands against them. Times are in seconds.

    A velocity is the number forward + i leftward, in m/s.
    """

    def __init__(self, footprint: Footprint, settings: Settings, robots: int = 1) -> None:
        self.lidars = [Lidar(robots) for _ in settings["scan_topics"]]
        self._travel: Points = np.zeros(robots, complex)  # the robot's own motion
        self._turn, self._driven, self._held_for = np.zeros((3, robots))
        self._insisted: Points = np.zeros(robots, complex)  # the command that is being held
        self._measured_at = self._carried_at = self._judged_at = -math.inf
        self.configure(footprint, settings)

    def configure(self, footprint: Footprint, settings: Settings) -> None:
        """Take up the robot's outline, brakes and speed. The obstacles stay as they are."""
        self.footprint = footprint
        self._swing = footprint.reach * bool(footprint.corners)  # a circle's turn moves no outline
        self._clearance: Floats | None = None
        self._braking: float = settings["braking"]
        self._reaction: float = settings["reaction_time"]
        self._possible = [10 * limit + 1 for limit in settings.limits.pair]  # turbo can be 5 times

    def see(self, now: float, scan: Scan, mounting: Mounting, lidar: int = 0) -> None:
        """Take in a scan from the lidar with this index."""
        self._carry(now)
        self.lidars[lidar].see(now, scan, mounting, self.footprint, self._driven)
        self._clearance = None

    def feel(self, now: float, travel: Points | complex, turn: LaneFloat) -> None:
        """Take in odometry. Where there is none, the robot is taken to do as it was last told."""
        if np.all((np.abs(travel) < self._possible[0]) & (np.abs(turn) < self._possible[1])):
            self._travel[:], self._turn[:], self._measured_at = travel, turn, now

    def clearance(self) -> Floats:
        """Return the metres from the outline to the nearest obstacle, as of the last scan."""
        if self._clearance is None:
            self._clearance = gap(self.footprint, self._points(self._carried_at)).min(axis=1)
        return self._clearance

    def overruns(self) -> LaneBool:
        """Say whether each robot is about to hit something, too fast for any brake."""
        speed = np.abs(self._travel)
        within = speed * tuning.TOO_LATE
        close: Bools = (speed > tuning.GRAZING_SPEED) & (self.clearance() < 2 * within)
        if close.any():
            points = self._points(self._carried_at)[close]
            travel, turn = self._travel[None, close], self._turn[None, close]
            seconds = seconds_to_touch(
                self.footprint, points, travel, turn, within[close], MARGINS[:1]
            )
            close[close] = seconds[0, 0] < tuning.TOO_LATE
        return close

    def is_silent(self, now: float, lidar: Lidar) -> bool:
        """Say whether a lidar's last scan is too old to trust."""
        return not 0 <= now - lidar.heard_at <= tuning.SCAN_LASTS

    def rest(self, now: float) -> None:
        """Hear that no motion is asked for."""
        self._held_for[:] = 0
        if self._lacks_odometry(now):
            self._carry(now)
            self._travel[:] = self._turn[:] = 0

    def judge(self, now: float, travel: Points, turn: Floats) -> Verdict:
        """Return how much of a command may go out."""
        self._carry(now)
        points, speed = self._points(now), np.abs(travel)
        # The robot does not change course at once, so its present curve must be clear as well.
        # One that is only starting has no curve yet, so its turn is at most doubled.
        present = self._turn * speed / np.maximum(np.abs(self._travel), speed / 2 + 1e-9)
        shares, seconds = self._safe_share(
            points, np.array([travel] * 2), np.array([turn, present])
        )
        share, turn_share = shares.min(axis=0), np.ones(len(speed))
        # The turn is left alone, so that the operator can steer away. That tightens the curve.
        tighter = np.flatnonzero((share < 1) & (turn != 0))
        if len(tighter):
            slowed = (travel * share)[None, tighter], turn[None, tighter]
            again = self._safe_share(points[tighter], *slowed, tighter)[0][0]
            share[tighter] *= again
            turn_share[tighter] = again if self._swing else 1.0

        asked = np.maximum(speed + np.abs(turn) * self._swing, 1e-9)
        held, creeps = self._insists(now, travel, turn, share, turn_share)
        blind = np.zeros(len(speed), bool)
        for lidar in self.lidars:
            blind |= self.is_silent(now, lidar) or lidar.blind
        if creeps.any() or blind.any():
            least = np.minimum(creeps * tuning.CREEP / asked, 1)
            most = np.where(blind, tuning.BLIND_SPEED / asked, 1)
            share = np.minimum(np.maximum(share, least), most)
            if self._swing:
                turn_share = np.minimum(np.maximum(turn_share, least), most)
        if self._lacks_odometry(now):
            self._travel, self._turn = travel * share, turn * turn_share
        return Verdict(share, turn_share, held, creeps, blind, seconds[0])

    def _safe_share(
        self, points: Points, travel: Points, turn: Floats, robots: object = slice(None)
    ) -> tuple[Floats, Floats]:
        """Return the share of each motion from which it can stop, and when that would touch."""
        braking, reaction = self._braking, self._reaction
        speed = np.maximum(np.abs(travel) + np.abs(turn) * self._swing, 1e-9)  # of the outline
        onwards = (self._travel[robots] * travel.conj()).real / speed  # type: ignore[call-overload]
        fastest = np.maximum(speed, onwards).max(axis=0)
        needed = fastest * (reaction + fastest / (2 * braking)) + tuning.STANDOFF
        seconds = seconds_to_touch(self.footprint, points, travel, turn, needed, MARGINS)
        free = seconds * speed
        free[0] = np.maximum(free[0] - tuning.STANDOFF, 0)
        # These are the speeds v for which v * reaction + v² / (2 * braking) is the free distance.
        touching, grazing = (
            np.sqrt((braking * reaction) ** 2 + 2 * braking * free) - braking * reaction
        )
        # A base lags behind its command, so any excess speed is taken off the command as well.
        touching, grazing = (np.minimum(cap, 2 * cap - onwards) for cap in (touching, grazing))
        safe = np.minimum(touching, np.maximum(grazing, tuning.GRAZING_SPEED))
        return np.minimum(np.maximum(safe / speed, 0), 1), seconds[0]

    def _insists(
        self, now: float, travel: Points, turn: Floats, share: Floats, turn_share: Floats
    ) -> tuple[Bools, Bools]:
        """Say whether the robot is held, and whether the operator has pushed on for long enough."""
        seconds, self._judged_at = min(max(now - self._judged_at, 0), tuning.LONGEST_GAP), now
        reach, creeping = self.footprint.reach, self._held_for >= tuning.INSIST_FOR
        # Someone who is turning away does not insist. Once they creep, they may steer.
        turning = np.abs(turn) * turn_share * np.where(creeping, self._swing, reach)
        held = (share < 1) & (np.abs(travel) * share + turning < tuning.CREEP)
        wish = np.where(travel == 0, turn * 1j, travel)
        same_way = (wish * self._insisted.conj()).real > 0
        self._held_for, self._insisted = (self._held_for + seconds) * (held & same_way), wish
        return held, self._held_for >= tuning.INSIST_FOR

    def _lacks_odometry(self, now: float) -> bool:
        """Say whether the last odometry is too old to stand for the robot's motion."""
        return not 0 <= now - self._measured_at <= tuning.SCAN_LASTS

    def _points(self, now: float) -> Points:
        fresh = [each.points for each in self.lidars if 0 <= now - each.heard_at < tuning.KEPT_FOR]
        if len(fresh) == 1:
            return fresh[0]
        return np.concatenate([*fresh, np.full((len(self._turn), 1), NOWHERE, "c8")], axis=1)

    def _carry(self, now: float) -> None:
        """Bring the obstacles up to date with the robot's motion."""
        seconds, self._carried_at = now - self._carried_at, now
        if 0 < seconds <= tuning.SCAN_LASTS:
            half = np.exp(0.5j * seconds * self._turn)
            # Wheels that push at something may slip, and what they push must stay in the way.
            moved = seconds * self._travel * (self._held_for < tuning.INSIST_FOR)
            shift = (moved * half).astype("c8")[:, None]
            measured = now - self._measured_at <= tuning.SCAN_LASTS
            self._driven = self._driven + np.abs(seconds * self._travel if measured else moved)
            for lidar in self.lidars:
                lidar.carry(shift, (half**-2).astype("c8")[:, None])
