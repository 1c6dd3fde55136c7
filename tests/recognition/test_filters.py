import cv2
import numpy as np
import pytest

import pymae


@pytest.fixture
def filtered(tmp_path):
    def run(call, image, shape):
        kind = "color" if image.ndim == 3 else "greyscale_float"
        (tmp_path / "net.nadl").write_text(
            f"input image[{image.shape[1]}][{image.shape[0]}] with {kind} outputs;"
            f"neuronlayer result[{shape[1]}][{shape[0]}] with greyscale_float outputs;"
            f"filter image with {call} producing result;"
        )
        return pymae.load(tmp_path / "net.nadl").forward_batch({"image": image[None]})["result"][0]

    return run


@pytest.mark.parametrize("direction", range(16))
def test_a_slope_excites_the_edge_cell_that_faces_it(filtered, direction):
    y, x = np.indices((30, 40))
    slope = x * np.cos(direction * np.pi / 8) + y * np.sin(direction * np.pi / 8)
    middle_block = filtered("edge_cells(0.4)", slope, (12, 12))[4:8, 4:8]
    assert middle_block.argmax() == direction and (middle_block > 0.1).sum() == 3


def test_a_hypercolumn_answers_to_its_own_place(filtered):
    image = np.zeros((20, 40))
    image[2:8, 35] = 1
    cells = filtered("line_cells(0.4)", image, (6, 12))
    assert np.unravel_index(cells.argmax(), cells.shape) == (0, 9)


def test_upright_undoes_place_size_slant_and_polarity(filtered):
    plain = cv2.ellipse(np.zeros((64, 64), np.float32), (32, 32), (10, 20), 0, 0, 360, 255, 6)
    altered = 255 - cv2.warpAffine(plain, np.array([[0.7, 0.3, -4], [0, 0.7, 14]]), (64, 64))
    first, second = (filtered("upright(6)", image, (28, 28)).ravel() for image in (plain, altered))
    assert np.corrcoef(first, second)[0, 1] > 0.97
    assert not filtered("upright(6)", np.full((8, 8), 7), (28, 28)).any()


def test_colours_are_told_apart(filtered):
    red = np.full((8, 8, 3), [255, 0, 0], np.uint8)
    assert np.flatnonzero(filtered("palette()", red, (8, 8)) > -0.9).tolist() == [3 * 16]
    assert (filtered("colour_cells(1)", red, (2, 2)) > 0).tolist() == [[False, True], [False, False]]


def test_fine_texture_fades_at_coarser_scales(filtered):
    stripes = np.tile([0.0, 0.2], (32, 16))
    assert (np.diff(filtered("texture()", stripes, (3, 25))[:, 16]) < 0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [("edge_cells(1)", "multiples of 4"), ("line_cells(0)", "above 0"), ("texture()", "25 wide and 3 high")],
)
def test_a_misfit_is_refused(filtered, call, message):
    with pytest.raises(pymae.PymaeError, match=message):
        filtered(call, np.zeros((8, 8)), (6, 6))
