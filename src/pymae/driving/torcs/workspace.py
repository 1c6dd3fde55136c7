"""The private folder in which TORCS runs: our settings, and links to its data and to one track."""

from codecs import BOM_UTF8
from pathlib import Path
from xml.etree import ElementTree

from pymae.errors import PymaeError

_BONNET_SIGHT = 600.0  # Metres. Our settings and the track each multiply it by a "fov factor".
_OVERLAYS = ("enable mirror", "debug info", "driver board", "leader board", "driver counter", "G graph")
_SHELF = "chosen"
_NO_MAP = 1
_BONNET_VIEW = {"camera head list": 0, "camera": 4}


def furnish(folder: Path, data: Path, track: Path, sight: float) -> str:
    """Returns the track's path as TORCS must be given it, for its references to the shared surfaces."""
    for name in ("cars", "categories", "data", "wheels"):
        (folder / name).symlink_to(data / name)
    track_folder = Path("tracks", _SHELF, track.stem)
    (folder / track_folder).mkdir(parents=True)
    for file in track.parent.iterdir():
        if file != track:
            (folder / track_folder / file.name).symlink_to(file)
    with (folder / track_folder / track.name).open("xb") as copy:
        copy.write(track.read_bytes().removeprefix(BOM_UTF8).lstrip())  # TORCS's parser would stop at either.
    (folder / "config").mkdir()
    for name, settings in _settings(sight).items():
        ElementTree.ElementTree(_element("params", name, settings)).write(folder / "config" / f"{name}.xml")
    return str(track_folder / track.name)


def link_scenery(folder: Path, mesh: Path, category: str) -> None:
    """TORCS looks for a track's meshes and textures under the category that its XML names."""
    if not mesh.is_file():
        raise PymaeError(f"the track's scenery {mesh.name} is not beside it; TORCS's trackgen makes one")
    if not category.isalnum():
        raise PymaeError(f"the track's category must be one word, not '{category}'")
    if category != _SHELF:
        (folder / "tracks" / category).symlink_to(_SHELF)


def _settings(sight: float) -> dict[str, dict]:
    return {
        "graph": {
            "Graphic": {"smoke value": 0, "skid value": 0, "fov factor": sight / _BONNET_SIGHT},
            "Display Mode": {"0": _BONNET_VIEW | dict.fromkeys(_OVERLAYS, 0) | {"map mode": _NO_MAP}},
        },
        "sound": {"Sound Settings": {"state": "disabled"}},
    }


def _element(tag: str, name: str, members: dict) -> ElementTree.Element:
    element = ElementTree.Element(tag, name=name)
    for key, value in members.items():
        if isinstance(value, dict):
            element.append(_element("section", key, value))
        else:
            kind = "attstr" if isinstance(value, str) else "attnum"
            ElementTree.SubElement(element, kind, name=key, val=str(value))
    return element
