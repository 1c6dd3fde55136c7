"""Where memories are searched: on the CPU, or on an NVIDIA card. Answers do not depend on it."""

from pymae.errors import PymaeError

_default = "cpu"


def set_device(name: str) -> None:
    """Search on "cpu" or "cuda", in every network that was not loaded with a device of its own."""
    global _default
    _default = checked_device(name)


def get_device() -> str:
    return _default


def checked_device(name: str) -> str:
    if name not in ("cpu", "cuda"):
        raise PymaeError(f"the device must be 'cpu' or 'cuda', not {name!r}")
    if name == "cuda" and not has_card():
        raise PymaeError(
            "no CUDA card can be used: that needs an NVIDIA card, its driver, and the `cuda` extra "
            '(in a clone, `pip install ".[cuda]"`)'
        )
    return name


def has_card() -> bool:
    try:
        from numba import cuda
    except ImportError:
        return False
    return cuda.is_available()
