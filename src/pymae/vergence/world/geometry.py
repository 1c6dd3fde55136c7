"""Solids as triangle meshes, and the 4x4 matrices that place them. Units are metres and degrees; y is up."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Pattern(IntEnum):
    """The procedural textures of `shaders/patterns.glsl`."""

    MOTTLED = 0
    BRICKS = 1
    PLANKS = 2
    LANDSCAPE = 3
    PAINTING = 4
    HAZARD = 5
    GLOW = 6


@dataclass(frozen=True)
class Material:
    colour: int  # 0xRRGGBB
    pattern: Pattern = Pattern.MOTTLED
    grain: float = 0.16  # the size of the largest blotches; distant things need larger ones


@dataclass(frozen=True)
class Part:
    """`mesh` has a position and a normal for each corner of each triangle: its shape is (corners, 2, 3)."""

    mesh: np.ndarray
    material: Material
    placement: np.ndarray

    def placed_mesh(self) -> np.ndarray:
        turned = self.mesh @ self.placement[:3, :3].T
        turned[:, 0] += self.placement[:3, 3]
        return turned


def move(x: float = 0, y: float = 0, z: float = 0) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def turn(axis: str, degrees: float) -> np.ndarray:
    """Anticlockwise, seen from the positive end of the axis."""
    a, b = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(4)
    matrix[[a, a, b, b], [a, b, a, b]] = cos, -sin, sin, cos
    return matrix


def box(width: float, height: float, depth: float, rounding: float = 0.004) -> np.ndarray:
    """Centred on the origin: the eighths of a ball, pulled apart to the corners."""
    quarter = np.linspace(1e-4, 1 - 1e-4, 5 if rounding > 0.01 else 2)
    around = np.concatenate([quarter + k for k in range(4)] + [quarter[:1]]) * np.pi / 2
    rise = np.concatenate([quarter - 1, quarter]) * np.pi / 2
    normals = _swept(np.cos(rise), np.sin(rise), around)
    positions = np.sign(normals) * (np.array([width, height, depth]) / 2 - rounding) + normals * rounding
    grid = np.stack([positions, normals], axis=2)
    capped = np.concatenate([grid[:1] * [0, 1, 0], grid, grid[-1:] * [0, 1, 0]])
    return _triangles(capped)


def cylinder(radius: float, height: float, top_radius: float | None = None) -> np.ndarray:
    """Standing on the origin, with bevelled rims; `top_radius` tapers it."""
    top = radius if top_radius is None else top_radius
    bevel = min(radius, top, height) / 5
    radii = np.array([0, radius - bevel, radius, top, top - bevel, 0])
    heights = np.array([0, 0, bevel, height - bevel, height, height])
    slope = (radius - top) / height
    return _lathe(radii, heights, np.array([0, 0, 1, 1, 0, 0]), np.array([-1, -1, slope, slope, 1, 1]))


def ellipsoid(radius: float, half_height: float) -> np.ndarray:
    rise = np.linspace(-np.pi / 2, np.pi / 2, 11)
    cos, sin = np.cos(rise), np.sin(rise)
    return _lathe(radius * cos, half_height * sin, cos / radius, sin / half_height)


def _lathe(radii: np.ndarray, heights: np.ndarray, outward: np.ndarray, upward: np.ndarray) -> np.ndarray:
    """Spin an outline, and the normals along it, about the y axis."""
    around = np.linspace(0, 2 * np.pi, 33 if radii.max() > 0.035 else 11)
    normals = _swept(outward, upward, around)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return _triangles(np.stack([_swept(radii, heights, around), normals], axis=2))


def _swept(radii: np.ndarray, heights: np.ndarray, angles: np.ndarray) -> np.ndarray:
    x, z = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
    return np.stack(np.broadcast_arrays(x, heights[:, None], z), axis=-1)


def _triangles(grid: np.ndarray) -> np.ndarray:
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 2, 3)
