"""Reads a map in the format of Nav2's map server: a YAML file that names an image."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from beat_core.arrays import Bools, Ints
from beat_core.errors import BeatError, suggestion
from beat_core.settings.declaration import Parameter, Value
from beat_core.settings.paths import at_home
from beat_core.settings.yaml_files import read_yaml
from beat_core.sim.places.floor import Plan

MOST_PIXELS = 64_000_000
MOST_AREA = 40_000  # square metres around the open floor
FINEST = 0.04  # metres; smaller cells are joined
UNKNOWN = 205
MODES = ("trinary", "scale", "raw")
NEEDED = ("image", "resolution")
FIELDS = (
    Parameter("image", "", "The image's path, which may be relative to this file."),
    Parameter("resolution", 0.05, "Metres a pixel.", 0.001, 1),
    Parameter("free_thresh", 0.25, "A pixel that is no darker than this is open floor.", 0, 1),
    Parameter("mode", MODES[0], "Raw pixels are an occupancy from 0 to 100.", choices=MODES),
    Parameter("negate", False, "Whether white is wall."),
    Parameter(
        "origin", (0.0, 0.0), "Where the image's lower left corner is, in metres.", -1e9, 1e9
    ),
)


def read_map(path: str | Path) -> Plan:
    """Return a map's floor.

    Unknown cells count as walls, and those around the open floor are cut away.
    """
    _, cell, threshold, mode, negated, origin = _fields(path)
    grey, opaque = _pixels(image_of(path))
    shades = np.arange(256)
    occupancy = shades / 100 if mode == "raw" else (shades if negated else 255 - shades) / 255
    # The map saver gives unknown cells this shade, often beside a threshold that would free them.
    occupancy[UNKNOWN] = np.inf
    free = ((occupancy <= threshold)[grey] & opaque)[::-1]
    if not free.any():
        raise BeatError(f"{path} has no open floor: check its negate and free_thresh")
    rows, columns = (np.flatnonzero(free.any(axis=axis)) for axis in (1, 0))
    free = free[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    if free.size * cell**2 > MOST_AREA:
        raise BeatError(
            f"{path} covers {free.size * cell**2:.0f} m², over the limit of {MOST_AREA}"
        )
    block = math.ceil(FINEST / cell)
    free = np.pad(free, [(0, -side % block) for side in free.shape])
    joined = free.reshape(len(free) // block, block, -1, block).all(axis=(1, 3))
    corner = complex(*origin[:2]) + cell * complex(columns[0], rows[0])
    return Plan(np.asarray(joined), cell * block, corner)


def image_of(path: str | Path) -> Path:
    """Return the image that a map's file names."""
    return at_home(path).parent / at_home(_fields(path)[0])


def _fields(path: str | Path) -> list[Value]:
    """Return the value of each of FIELDS."""
    if Path(path).suffix.lower() in Image.registered_extensions():
        raise BeatError(f"{path} is an image: give the map's YAML file, which names it")
    given = {name.strip().lower(): value for name, value in read_yaml(path).items()}
    flag = given.get("negate", False)
    given["negate"] = {"0": False, "1": True}.get(str(flag), flag)
    for name in NEEDED:
        if not given.get(name):
            raise BeatError(f"{path} is no map, since it has no {name}{suggestion(name, given)}")
    try:
        return [field.checked(given.get(field.name, field.default)) for field in FIELDS]
    except BeatError as error:
        raise BeatError(f"{path}: {error}") from None


def _pixels(path: Path) -> tuple[Ints, Bools]:
    """Return each pixel's shade from 0 to 255, and whether it is opaque."""
    if not path.is_file():
        raise BeatError(f"the map's image {path} is not a file")
    try:
        with Image.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise ValueError(f"it has over {MOST_PIXELS // 10**6} million pixels")
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
                return np.asarray(image) >> 8, np.ones((image.height, image.width), bool)
            pixels = np.asarray(image.convert("LA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BeatError(f"cannot read the map's image {path}: {error}") from None
    return pixels[..., 0], pixels[..., 1] == 255
