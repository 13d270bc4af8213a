import numpy as np
import pytest
from PIL import Image

from beat_core import BeatError
from beat_core.sim.places.map_file import read_map

# The top row of an image is the map's highest y. 205 is unknown.
SHADES = np.array([[205, 205, 205, 205], [205, 254, 0, 205], [205, 254, 254, 205]], np.uint8)
OPEN = [[True, True], [True, False]]


def write(folder, image=None, name="m.pgm", more="free_thresh: 0.196", resolution=0.05):
    (image or Image.fromarray(SHADES)).save(folder / name)
    (folder / "m.yaml").write_text(f"image: {name}\nresolution: {resolution}\n{more}\n")
    return folder / "m.yaml"


@pytest.mark.parametrize(
    ("image", "name", "more"),
    [
        (Image.fromarray(SHADES), "m.pgm", "negate: 0\nfree_thresh: 0.196"),
        (Image.fromarray(SHADES).convert("RGB"), "m.png", "Free_Thresh: 0.196\nmode: Scale"),
        (Image.fromarray(SHADES.astype(np.uint16) * 257), "m.png", "free_thresh: 0.196"),
        (Image.fromarray(255 - SHADES), "m.bmp", "negate: 1\nfree_thresh: 0.196"),
        (Image.fromarray(255 - SHADES), "m.pgm", "negate: true\nfree_thresh: 0.196"),
        (Image.fromarray(np.where(SHADES == 254, 0, 255).astype(np.uint8)), "m.pgm", "mode: raw"),
        (
            Image.fromarray(np.dstack([SHADES * 0 + 255, (SHADES == 254) * np.uint8(255)])),
            "m.png",
            "",
        ),
        (Image.fromarray(SHADES), "m.pgm", "free_thresh: 0.25"),
    ],
)
def test_each_way_of_saving_a_map_gives_the_same_floor(tmp_path, image, name, more):
    free, cell, _ = read_map(write(tmp_path, image, name, more))

    assert (free.tolist(), cell) == (OPEN, 0.05)


def test_a_fine_map_is_made_coarser_and_keeps_its_thinnest_wall(tmp_path):
    shades = np.full((8, 12), 254, np.uint8)
    shades[:, 5] = 0

    free, cell, _ = read_map(write(tmp_path, Image.fromarray(shades), resolution=0.01))

    assert (free.tolist(), cell) == ([[True, False, True]] * 2, 0.04)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("resolution: 0.05", "has no image"),
        ("image: m.pgm\nresolutoin: 0.05", "no resolution; did you mean 'resolutoin'"),
        ("image: m.pgm\nresolution: 5", "resolution must be a number from 0.001 to 1"),
        ("image: m.pgm\nresolution: 0,05", "resolution must be a number"),
        ("image: gone.pgm\nresolution: 0.05", "gone.pgm is not a file"),
        ("image: m.yaml\nresolution: 0.05", "cannot read the map's image"),
        ("image: m.pgm\nresolution: 0.05\nfree_thresh: 0", "no open floor"),
        ("image: huge.pgm\nresolution: 0.05", "over 64 million pixels"),
        ("image: cut.pgm\nresolution: 0.05", "cannot read the map's image"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(tmp_path, text, cause):
    write(tmp_path).write_text(text)
    (tmp_path / "huge.pgm").write_bytes(b"P5 9000 9000 255 ")
    (tmp_path / "cut.pgm").write_bytes(b"P5 90 90 255 abc")

    with pytest.raises(BeatError, match=cause):
        read_map(tmp_path / "m.yaml")


def test_the_floor_keeps_its_place_in_the_maps_coordinates(tmp_path):
    assert read_map(write(tmp_path, more="origin: [-10, 4, 0]")).corner == -9.95 + 4j


def test_the_image_in_place_of_its_yaml_is_named_as_such(tmp_path):
    with pytest.raises(BeatError, match="give the map's YAML file"):
        read_map(write(tmp_path).with_suffix(".pgm"))
