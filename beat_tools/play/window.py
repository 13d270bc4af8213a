"""The game's window: it draws the field, the belief and the speed, and reads keys and gamepads."""

from __future__ import annotations

import os
from collections.abc import Sequence

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from beat_core.errors import BeatError
from beat_core.game.field import Field
from beat_core.game.live import Frame, Pilot, Referee, heading_of, sensitivity_of
from beat_core.game.settings import BALLS, SPEEDS

BOARD, PANEL, MARGIN, ROW = 640, 250, 16, 28  # pixels
PANEL_LEFT = BOARD + 2 * MARGIN
PAPER, FLOOR, WALL, INK = (238, 240, 243), (255, 255, 255), (90, 96, 108), (30, 32, 38)
GOAL, BALL, HIT, BAR = (130, 205, 140), (214, 50, 50), (255, 160, 30), (40, 115, 190)
KEYS = {
    **dict.fromkeys((pygame.K_UP, pygame.K_w), (0, 1)),
    **dict.fromkeys((pygame.K_DOWN, pygame.K_s), (0, -1)),
    **dict.fromkeys((pygame.K_RIGHT, pygame.K_d), (1, 0)),
    **dict.fromkeys((pygame.K_LEFT, pygame.K_a), (-1, 0)),
}


class Closed(Exception):  # noqa: N818 - no error
    """The person has closed the window."""


class Window:
    """Use it in a `with` block, which ends early and quietly if the person closes the window."""

    def __init__(self, field: Field, tick: int) -> None:
        self._field, self._zoom = field, BOARD / max(field.size)
        self._tick = tick  # milliseconds a step
        self._heading: int | None = None  # the last one chosen
        self._pads: dict[int, pygame.joystick.JoystickType] = {}
        self._stick = [0.0, 0.0]
        try:
            for part in (pygame.display, pygame.font, pygame.joystick):  # no sound
                part.init()
            self.surface = pygame.display.set_mode((PANEL_LEFT + PANEL, BOARD + 2 * MARGIN))
        except pygame.error as error:
            raise BeatError(f"cannot open a window: {error}") from None
        unseen = pygame.display.get_driver() in ("offscreen", "dummy")
        if unseen and "SDL_VIDEODRIVER" not in os.environ:
            raise BeatError("cannot open a window: there is no display; try `beat demo`")
        pygame.display.set_caption("beat play")
        self._font, self._clock = pygame.font.Font(None, 24), pygame.time.Clock()

    def __enter__(self) -> Window:  # noqa: PYI034 - Self needs Python 3.11
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> bool:
        pygame.quit()
        return kind is Closed

    def play(self, title: str, referee: Referee, pilot: Pilot, *, blind: bool) -> list[Frame]:
        """Roll the ball along the last heading chosen, one step a tick, until it is in the goal."""
        frames, waited = [referee.frame], 0
        self._heading = None
        pilot.see(referee.frame)
        while not referee.arrived:
            self.draw(title, referee, None if blind else pilot)
            waited += self._clock.tick(100)
            self._read_controls()
            if self._heading is not None and waited >= self._tick:
                waited = 0
                frames.append(referee.move(self._heading, pilot.speed))
                pilot.see(frames[-1])
        return frames

    def draw(self, title: str, referee: Referee, pilot: Pilot | None) -> None:
        """Show the game. A blind trial gives no pilot, and so shows neither speed nor belief."""
        self.surface.fill(PAPER)
        self._draw_field(referee)
        self._text(title, 0)
        self._text(f"Loss {referee.loss:.2f}", 1)
        if self._heading is None:
            self._text("Steer to start", 2)
        if referee.losses:
            self._text(f"Last episode {referee.losses[-1]:.2f}", 3)
        if pilot:
            self._text("Speed", 6)
            self._bar(str(SPEEDS[pilot.speed]), sensitivity_of(pilot.speed), 7)
            self._text("Belief in the ball's size", 9)
            for row, (ball, chance) in enumerate(zip(BALLS, pilot.posterior, strict=True), 10):
                self._bar(str(ball), chance, row)
        self._text("Arrows, WASD or a gamepad", 21)
        self._text("Esc to quit", 22)
        pygame.display.flip()

    def _draw_field(self, referee: Referee) -> None:
        field, surface, frame = self._field, self.surface, referee.frame
        floor = self._box((0, 0, *field.size))
        surface.set_clip(floor)
        pygame.draw.rect(surface, FLOOR, floor)
        pygame.draw.rect(surface, GOAL, self._box(field.goal_box))
        for wall in field.walls:
            pygame.draw.rect(surface, WALL, self._box(wall))
        centre = self._point(*field.centres[:, frame.cell].tolist())
        radius = max(referee.radius * self._zoom, 3)
        pygame.draw.circle(surface, HIT if frame.collided else BALL, centre, radius)
        surface.set_clip(None)
        pygame.draw.rect(surface, WALL, floor, 2)

    def _read_controls(self) -> None:
        for event in pygame.event.get():
            if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                raise Closed
            heading = heading_of(*self._direction(event))
            self._heading = self._heading if heading is None else heading

    def _direction(self, event: pygame.event.Event) -> tuple[float, float]:
        if event.type == pygame.KEYDOWN:
            return KEYS.get(event.key, (0, 0))
        if event.type == pygame.JOYHATMOTION:
            return event.value[0], event.value[1]
        if event.type == pygame.JOYAXISMOTION and event.axis < 2:
            self._stick[event.axis] = event.value
            return self._stick[0], -self._stick[1]
        if event.type == pygame.JOYDEVICEADDED:
            self._pads[event.device_index] = pygame.joystick.Joystick(event.device_index)
        return 0, 0

    def _point(self, x: float, y: float) -> tuple[float, float]:
        return MARGIN + x * self._zoom, MARGIN + (self._field.size[1] - y) * self._zoom

    def _box(self, box: Sequence[float]) -> pygame.Rect:
        x0, y0, x1, y1 = (min(max(v, 0), self._field.size[i % 2]) for i, v in enumerate(box))
        size = [max(side * self._zoom, 1) for side in (x1 - x0, y1 - y0)]
        return pygame.Rect(self._point(x0, y1), size)

    def _text(self, text: str, row: int) -> None:
        image = self._font.render(text, True, INK)
        self.surface.blit(image, (PANEL_LEFT, MARGIN + ROW * row))

    def _bar(self, label: str, share: float, row: int) -> None:
        self._text(label, row)
        left, top, width = PANEL_LEFT + 32, MARGIN + ROW * row, PANEL - 3 * MARGIN - 16
        pygame.draw.rect(self.surface, FLOOR, (left, top, width, 17))
        pygame.draw.rect(self.surface, BAR, (left, top, width * share, 17))
