"""The rendering process: it takes a pose as its argument and writes a Scene's arrays to standard output."""

import ctypes
import io
import sys
from pathlib import Path

import numpy as np
from OpenGL import GL
from OpenGL.GL.shaders import compileShader

from pymae.vergence.world.arm import arm_parts
from pymae.vergence.world.context import open_context
from pymae.vergence.world.geometry import Part, Pattern, move, turn
from pymae.vergence.world.room import room_parts, shell_parts

_SIDE = 512
_FOCAL_LENGTH = _SIDE / 2  # in pixels, for 90 degrees of view
_BASELINE = 0.07
_HEAD = move(y=1.3) @ turn("x", -5)

_SAMPLES = 3  # along each side of a pixel; odd, so that one lies at the centre and gives the truth
_SHADOW_SIDE = 1024
_KEY_LIGHTS, _SKY_LIGHTS = 6, 22
_SHADERS = Path(__file__).with_name("shaders")


def render(pose: int) -> tuple[np.ndarray, ...]:
    """The fields of a Scene, in order."""
    open_context()
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glEnable(GL.GL_CULL_FACE)
    shadow_casters = np.concatenate([_vertices(arm_parts(pose), is_subject=True), _vertices(room_parts())])
    vertices = np.concatenate([shadow_casters, _vertices(shell_parts())])
    _upload(vertices)
    lights = _lights()
    _draw_shadow_maps(lights, len(shadow_casters))

    program = _use_program("surface.vert", "patterns.glsl", "surface.frag")
    _set_matrices(program, "lights", lights)
    _bind_canvas()
    left, _ = _draw_view(program, _HEAD @ move(-_BASELINE / 2), len(vertices))
    right, facts = _draw_view(program, _HEAD @ move(_BASELINE / 2), len(vertices))
    depth, subject = facts[..., 0], facts[..., 1]
    return left, right, _FOCAL_LENGTH * _BASELINE / depth, subject > 0


def _vertices(parts: list[Part], is_subject: bool = False) -> np.ndarray:
    """The six three-number attributes that `surface.vert` takes, for each corner."""
    blocks = []
    for number, part in enumerate(parts):
        colour = np.array(list(part.material.colour.to_bytes(3))) / 255
        style = np.broadcast_to([colour, (part.material.pattern, is_subject, 0)], part.mesh.shape)
        in_part = part.mesh[:, :1]
        in_grain = in_part / part.material.grain + 0.37 * number  # no two parts look alike
        blocks.append(np.concatenate([part.placed_mesh(), in_part, in_grain, style], axis=1))
    return np.concatenate(blocks, dtype=np.float32)


def _upload(vertices: np.ndarray) -> None:
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
    GL.glBufferData(GL.GL_ARRAY_BUFFER, vertices, GL.GL_STATIC_DRAW)
    for attribute in range(vertices.shape[1]):
        offset = ctypes.c_void_p(attribute * vertices.strides[1])
        GL.glEnableVertexAttribArray(attribute)
        GL.glVertexAttribPointer(attribute, 3, GL.GL_FLOAT, False, vertices.strides[0], offset)


def _lights() -> np.ndarray:
    """Each light's projection onto its shadow map. Many faint lights add up to soft shadows."""
    key = _spiral(turn("y", 42) @ turn("x", -56), _KEY_LIGHTS, spread=3)
    sky = _spiral(turn("x", -50), _SKY_LIGHTS, spread=78)
    around_room = np.diag([1 / 3, 1 / 3, -1 / 4, 1])
    return np.array([around_room @ np.linalg.inv(move(0, 1.3, -1.6) @ light) for light in key + sky])


def _spiral(centre: np.ndarray, count: int, spread: float) -> list[np.ndarray]:
    """Directions that evenly fill a cone, like the seeds of a sunflower."""
    return [
        centre @ turn("z", 137.5 * k) @ turn("x", spread * ((k + 0.5) / count) ** 0.5) for k in range(count)
    ]


def _draw_shadow_maps(lights: np.ndarray, corners: int) -> None:
    maps, target = GL.glGenTextures(1), GL.GL_TEXTURE_2D_ARRAY
    size = _SHADOW_SIDE, _SHADOW_SIDE, len(lights)
    GL.glBindTexture(target, maps)
    GL.glTexImage3D(target, 0, GL.GL_DEPTH_COMPONENT16, *size, 0, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, None)
    GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    GL.glTexParameteri(target, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    GL.glDrawBuffer(GL.GL_NONE)
    GL.glReadBuffer(GL.GL_NONE)
    GL.glViewport(0, 0, _SHADOW_SIDE, _SHADOW_SIDE)
    program = _use_program("shadow.vert", "shadow.frag")
    for layer, light in enumerate(lights):
        GL.glFramebufferTextureLayer(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, maps, 0, layer)
        _set_matrices(program, "light", light[None])
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, corners)


def _bind_canvas() -> None:
    side = _SIDE * _SAMPLES
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    for attachment, storage in (
        (GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA8),
        (GL.GL_COLOR_ATTACHMENT1, GL.GL_RG32F),
        (GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT24),
    ):
        buffer = GL.glGenRenderbuffers(1)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, storage, side, side)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
    GL.glDrawBuffers([GL.GL_COLOR_ATTACHMENT0, GL.GL_COLOR_ATTACHMENT1])
    GL.glViewport(0, 0, side, side)


def _draw_view(program: int, camera: np.ndarray, corners: int) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and the facts that `surface.frag` gives at each pixel's centre."""
    _set_matrices(program, "view", np.linalg.inv(camera)[None])
    GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, corners)
    picture = np.rint(_read_samples(GL.GL_COLOR_ATTACHMENT0).mean(axis=(1, 3)) * 255).astype(np.uint8)
    return picture, _read_samples(GL.GL_COLOR_ATTACHMENT1)[:, _SAMPLES // 2, :, _SAMPLES // 2]


def _read_samples(attachment: int) -> np.ndarray:
    side = _SIDE * _SAMPLES
    samples = np.empty((side, side, 3), np.float32)
    GL.glReadBuffer(attachment)
    GL.glReadPixels(0, 0, side, side, GL.GL_RGB, GL.GL_FLOAT, samples)
    return samples[::-1].reshape(_SIDE, _SAMPLES, _SIDE, _SAMPLES, 3)


def _use_program(vertex_file: str, *fragment_files: str) -> int:
    constants = {"KEY_LIGHTS": _KEY_LIGHTS, "SKY_LIGHTS": _SKY_LIGHTS} | {p.name: p.value for p in Pattern}
    header = "#version 330 core\n" + "".join(f"#define {name} {value}\n" for name, value in constants.items())
    program = GL.glCreateProgram()
    for stage, files in (GL.GL_VERTEX_SHADER, (vertex_file,)), (GL.GL_FRAGMENT_SHADER, fragment_files):
        source = header + "".join((_SHADERS / file).read_text() for file in files)
        GL.glAttachShader(program, compileShader(source, stage))
    GL.glLinkProgram(program)
    GL.glUseProgram(program)
    return program


def _set_matrices(program: int, name: str, matrices: np.ndarray) -> None:
    location = GL.glGetUniformLocation(program, name)
    GL.glUniformMatrix4fv(location, len(matrices), True, matrices.astype(np.float32))


if __name__ == "__main__":
    archive = io.BytesIO()
    np.savez(archive, *render(int(sys.argv[1])))
    sys.stdout.buffer.write(archive.getvalue())
