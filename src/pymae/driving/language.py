"""The paper's terminals and functions. Where it gives one name to two, the one on images ends in Image."""

from functools import cache

from pymae.evolution import Grammar

FLOAT, IMAGE = "Float", "Image"

# In the order of their planes. Each has a terminal, and an extractor such as `extractGray`.
BANDS = ("R", "G", "B", "C", "M", "Y", "Gray", "DepthMap", "OpticalFlowX", "OpticalFlowY")
TERMINALS = {band: f"image{band}" for band in BANDS[:7]} | {b: b[0].lower() + b[1:] for b in BANDS[7:]}
INPUTS = {"colour": BANDS[:7], "depth": BANDS[7:8], "flow": BANDS[8:], "all": BANDS}

_SIGNATURES = {
    ((FLOAT,), FLOAT): "abs neg round floor ceil sqrt",
    ((FLOAT, FLOAT), FLOAT): "add mult min max",
    ((IMAGE,), FLOAT): "minLocX minLocY maxLocX maxLocY avg",
    ((IMAGE, FLOAT), FLOAT): "quantile",
    ((IMAGE,), IMAGE): "absImage sqrtImage minImage maxImage invert avgThreshold localThreshold",
    ((IMAGE, IMAGE), IMAGE): "addImage",
    ((FLOAT,), IMAGE): "constImage",
    ((FLOAT, IMAGE), IMAGE): "gauss median",
    ((IMAGE, FLOAT), IMAGE): "binary clamp thresholdPass thresholdZero",
}


@cache
def grammar(inputs: str = "all") -> Grammar:
    """Two trees, for steering and for speed, that see the bands of `INPUTS[inputs]`."""
    functions = {name: signature for signature, names in _SIGNATURES.items() for name in names.split()}
    functions |= {f"extract{band}": ((FLOAT, FLOAT), IMAGE) for band in INPUTS[inputs]}
    terminals = {TERMINALS[band]: IMAGE for band in INPUTS[inputs]}
    return Grammar((FLOAT, FLOAT), functions, terminals, constants=(FLOAT,))
