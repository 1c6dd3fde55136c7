import math
from pathlib import Path

import numpy as np
import pytest

from pymae import PymaeError
from pymae.driving.tracks import OWN_TRACKS, load_track, torcs_tracks

STADIUM = Path(__file__).parent / "formats" / "track.xml"


@pytest.mark.parametrize("name", OWN_TRACKS)
def test_our_tracks_never_come_near_themselves(name):
    track = load_track(name)
    apart = np.linalg.norm(track.centre[:, None] - track.centre, axis=2)
    along = np.abs(track.distances[:, None] - track.distances)
    assert apart[np.minimum(along, track.length - along) > 60].min() > track.width + 10
    assert np.linalg.norm(np.diff(track.centre, axis=0), axis=1).sum() == pytest.approx(
        track.length, rel=1e-3
    )


def test_a_torcs_file_gives_its_plan():
    track = load_track(STADIUM)
    assert (track.width, track.length) == pytest.approx((12, 2 * 152.4 + 100 * math.pi))
    assert [*track.centre.min(axis=0), *track.centre.max(axis=0)] == pytest.approx(
        [-50, -100, 202.4, 0], abs=0.1
    )
    assert track.edge(6)[1, 1] == pytest.approx(6)
    assert track.mirrored().centre[:, 1].max() == pytest.approx(100)
    assert track.scaled(0.5, width=8).length == pytest.approx(track.length / 2)


@pytest.mark.skipif(not torcs_tracks(), reason="TORCS is not installed")
def test_every_installed_track_closes(monkeypatch):
    monkeypatch.setattr("pymae.driving.tracks._WIDEST_GAP", 0.4)
    lengths = {name: load_track(name).length for name in torcs_tracks()}
    assert lengths["g-track-1"] == pytest.approx(2057.56, abs=0.05)
    assert len(torcs_tracks("road")) >= 20


def test_a_file_saved_on_windows_is_the_same_track(tmp_path):
    text = STADIUM.read_text().replace("home", "reta à frente").replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "cp1252"):
        (tmp_path / "minha pista.xml").write_bytes(text.encode(encoding))
        assert load_track(tmp_path / "minha pista.xml").length == load_track(STADIUM).length


def test_an_external_entity_is_not_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("surfaces.xml").write_text("<<< this would not parse")
    Path("track.xml").write_text(STADIUM.read_text())
    assert load_track("track.xml").width == 12


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</params>", "", "this is not XML"),
        ("Main Track", "Car", "no TORCS track"),
        ('"152.4"', '"152,4"', "section 'home': 'lg' must be a positive number .* not '152,4'"),
        ('"152.4"', '"nan"', "must be a positive number"),
        ('"152.4"', '"-3"', "must be a positive number"),
        ('"152.4"', '"252.4"', "ends 100 m from its start"),
        ('"152.4"', '"99999"', "limit of 100 km"),
        ('"ft"', '"yd"', "unknown unit 'yd'"),
        ('"rgt"', '"right"', "str, lft or rgt, not 'right'"),
        ('name="radius"', 'name="r"', "section 'far bend' has no 'radius'"),
    ],
)
def test_a_bad_file_is_named(tmp_path, old, new, message):
    (tmp_path / "bad.xml").write_text(STADIUM.read_text().replace(old, new))
    with pytest.raises(PymaeError, match=f"bad.xml.*{message}"):
        load_track(tmp_path / "bad.xml")


def test_a_misspelt_name_gets_a_hint():
    with pytest.raises(PymaeError, match="did you mean 'circuit'"):
        load_track("circut")
