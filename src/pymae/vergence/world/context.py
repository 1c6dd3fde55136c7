"""An OpenGL 3.3 context that shows nothing and lasts as long as the process."""

import ctypes
import os


def open_context() -> None:
    if os.environ.get("EGL_PLATFORM") == "surfaceless":
        _open_egl()
    else:
        _open_hidden_window()


def _open_egl() -> None:
    from OpenGL import EGL

    def attributes(*pairs: int) -> ctypes.Array:
        return (EGL.EGLint * (len(pairs) + 1))(*pairs, EGL.EGL_NONE)

    display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    config = EGL.EGLConfig()
    wanted = attributes(
        EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_RENDERABLE_TYPE, EGL.EGL_OPENGL_BIT
    )
    EGL.eglChooseConfig(display, wanted, ctypes.pointer(config), 1, ctypes.pointer(EGL.EGLint()))
    version = attributes(EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3)
    context = EGL.eglCreateContext(display, config, EGL.EGL_NO_CONTEXT, version)
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)


def _open_hidden_window() -> None:
    import glfw

    glfw.ERROR_REPORTING = "raise"
    glfw.init()
    glfw.window_hint(glfw.VISIBLE, False)
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)  # macOS offers 3.3 only this way
    glfw.make_context_current(glfw.create_window(1, 1, "pymae", None, None))
