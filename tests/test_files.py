import os

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from pymae import PymaeError
from pymae.files import replacing
from pymae.images import read_image, write_image
from pymae.vergence import read_scene

PICTURE = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)


def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "model").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "model") as draft:
        draft.write_text("half of the new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "model").touch(0o600)
    with replacing(tmp_path / "model") as draft:
        draft.write_text("new")
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PymaeError, match="this is a device or a pipe"), replacing(tmp_path / "pipe") as draft:
        draft.write_text("new")
    assert (tmp_path / "pipe").is_fifo()


def test_a_picture_survives_an_accented_name_in_rgb_order(tmp_path):
    write_image(tmp_path / "maçã 1.png", PICTURE)
    assert np.array_equal(read_image(tmp_path / "maçã 1.png"), PICTURE)
    (tmp_path / "red.ppm").write_bytes(b"P6 1 1 255 \xff\0\0")
    assert read_image(tmp_path / "red.ppm").tolist() == [[[255, 0, 0]]]


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_images_become_eight_bit(tmp_path, white):
    write_image(tmp_path / "deep.png", np.rint(PICTURE * (white / 255)).astype(np.uint16))
    assert np.array_equal(read_image(tmp_path / "deep.png"), PICTURE)


def test_alpha_is_dropped(tmp_path):
    cv2.imwrite(str(tmp_path / "alpha.png"), cv2.cvtColor(PICTURE, cv2.COLOR_RGB2BGRA))
    assert np.array_equal(read_image(tmp_path / "alpha.png"), PICTURE)


def test_what_is_transparent_becomes_grey(tmp_path):
    cv2.imwrite(
        str(tmp_path / "ink.png"), np.array([[[0, 0, 0, 0], [0, 0, 0, 255], [255, 0, 0, 51]]], np.uint8)
    )
    assert read_image(tmp_path / "ink.png").tolist() == [[[128, 128, 128], [0, 0, 0], [102, 102, 153]]]


@pytest.mark.parametrize(
    ("enough", "shape"), [(None, (640, 800, 3)), (80, (80, 100, 3)), (81, (640, 800, 3))]
)
def test_a_large_jpeg_is_decoded_small_if_that_is_enough(tmp_path, enough, shape):
    write_image(tmp_path / "photo.jpg", np.random.default_rng(0).integers(0, 256, (640, 800, 3), np.uint8))
    assert read_image(tmp_path / "photo.jpg", enough=enough).shape == shape


def test_labels_and_disparities_keep_their_stored_values(tmp_path):
    (tmp_path / "labels.pgm").write_bytes(b"P5 3 1 15 \x00\x01\x0f")
    assert read_image(tmp_path / "labels.pgm", stored_values=True).tolist() == [[0, 1, 15]]


@pytest.mark.parametrize("kept", [0, 60])
def test_a_truncated_image_is_named(tmp_path, kept):
    write_image(tmp_path / "cut.png", PICTURE)
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:kept])
    with pytest.raises(PymaeError, match=r"cut\.png: this is not an image, or it is damaged"):
        read_image(tmp_path / "cut.png")


def test_a_png_is_turned_by_its_exif_tag(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / "turned.png", exif=exif)
    assert np.array_equal(read_image(tmp_path / "turned.png"), PICTURE)


def test_a_stereo_view_keeps_the_colours_under_its_alpha(tmp_path):
    Image.fromarray(np.dstack([PICTURE, PICTURE[..., 0]])).save(tmp_path / "view.png")
    assert np.array_equal(read_scene(tmp_path / "view.png", tmp_path / "view.png").left, PICTURE)
