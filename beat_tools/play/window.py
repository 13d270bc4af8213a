"""The game's window: it draws the field, the belief and the speed, and reads keys and gamepads."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from beat_core.errors import BeatError
from beat_core.game.field import Field
from beat_core.game.live import heading_of
from beat_core.game.settings import BALLS, SPEEDS

BOARD, PANEL, MARGIN = 640, 250, 16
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


class Scene(NamedTuple):
    """What to draw. A blind trial has no posterior, and then shows no speed either."""

    position: Sequence[float]
    radius: float
    collided: bool
    lines: Sequence[str]
    speed: int
    posterior: Sequence[float] | None


class Window:
    """Use it in a `with` block.

    Attributes:
        heading: The last one chosen; None until the person chooses.
    """

    def __init__(self, field: Field) -> None:
        self._field, self._zoom = field, BOARD / max(field.size)
        self.heading: int | None = None
        self._pads: dict[int, pygame.joystick.JoystickType] = {}
        self._stick = [0.0, 0.0]
        try:
            for part in (pygame.display, pygame.font, pygame.joystick):  # no sound
                part.init()
            self.surface = pygame.display.set_mode((BOARD + PANEL + 2 * MARGIN, BOARD + 2 * MARGIN))
        except pygame.error as error:
            raise BeatError(f"cannot open a window: {error}") from None
        if (
            pygame.display.get_driver() in ("offscreen", "dummy")
            and "SDL_VIDEODRIVER" not in os.environ
        ):
            raise BeatError("cannot open a window: there is no display; try `beat demo`")
        pygame.display.set_caption("beat play")
        self._font, self._clock = pygame.font.Font(None, 24), pygame.time.Clock()

    def __enter__(self) -> Window:  # noqa: PYI034 - Self needs Python 3.11
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> bool:
        pygame.quit()
        return kind is Closed

    def wait(self) -> int:
        """Wait for the next frame and read the controls; return the milliseconds that passed."""
        elapsed = self._clock.tick(100)
        for event in pygame.event.get():
            if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                raise Closed
            heading = heading_of(*self._direction(event))
            self.heading = self.heading if heading is None else heading
        return elapsed

    def draw(self, scene: Scene) -> None:
        """Show a scene."""
        field, surface = self._field, self.surface
        surface.fill(PAPER)
        floor = self._box((0, 0, *field.size))
        surface.set_clip(floor)
        for colour, box in [
            (FLOOR, (0, 0, *field.size)),
            (GOAL, field.goal_box),
            *((WALL, w) for w in field.walls),
        ]:
            pygame.draw.rect(surface, colour, self._box(box))
        radius = max(scene.radius * self._zoom, 3)
        pygame.draw.circle(
            surface, HIT if scene.collided else BALL, self._point(*scene.position), radius
        )
        surface.set_clip(None)
        pygame.draw.rect(surface, WALL, floor, 2)
        for row, text in enumerate(scene.lines):
            self._text(text, row)
        if scene.posterior is not None:
            self._text("Speed", 6)
            self._bar(str(SPEEDS[scene.speed]), SPEEDS[scene.speed] / SPEEDS[-1], 7)
            self._text("Belief in the ball's size", 9)
            for row, (ball, chance) in enumerate(zip(BALLS, scene.posterior, strict=True), 10):
                self._bar(str(ball), chance, row)
        self._text("Arrows, WASD or a gamepad", 21)
        self._text("Esc to quit", 22)
        pygame.display.flip()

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
        return pygame.Rect(
            self._point(x0, y1), [max(d * self._zoom, 1) for d in (x1 - x0, y1 - y0)]
        )

    def _text(self, text: str, row: int) -> None:
        self.surface.blit(
            self._font.render(text, True, INK), (BOARD + 2 * MARGIN, MARGIN + 28 * row)
        )

    def _bar(self, label: str, share: float, row: int) -> None:
        self._text(label, row)
        left, top, width = BOARD + 2 * MARGIN + 32, MARGIN + 28 * row, PANEL - 3 * MARGIN - 16
        pygame.draw.rect(self.surface, FLOOR, (left, top, width, 17))
        pygame.draw.rect(self.surface, BAR, (left, top, width * share, 17))
