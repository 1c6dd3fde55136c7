"""Classifying images and tables: reading examples, fitting, explaining, and a scikit-learn estimator."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pymae.recognition.estimator import VGRAMClassifier

__all__ = ["VGRAMClassifier"]


def __getattr__(name: str) -> Any:
    """scikit-learn is optional and slow to load, so it is imported on first use."""
    if name != "VGRAMClassifier":
        raise AttributeError(f"module 'pymae.recognition' has no attribute '{name}'")
    from pymae.recognition.estimator import VGRAMClassifier

    return VGRAMClassifier
