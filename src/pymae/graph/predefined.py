"""The names that every NADL file can use without declaring them. The values are MAE's."""

import math

from pymae.registry.definitions import USUAL_ROWS

CONSTANTS: dict[str, int | float] = {
    "pi": math.pi,
    "TRUE": 1,
    "FALSE": 0,
    "SHOW_FRAME": 0,
    "SHOW_WINDOW": 1,
    "MOVING_CENTER": 0,
    "STOP": 1,
    "MAP_PLAN": 0,
    "MAP_LOG_POLAR": 1,
    "KERNEL_1D": 0,
    "KERNEL_2D": 1,
    "SERENO_MODEL": -1.0,
    "MCELLS": 1,
    "BLUE_YELLOW": 2,
    "YELLOW_BLUE": 4,
    "RED_GREEN": 8,
    "GREEN_RED": 16,
    "ONCENTER": -1,
    "OFFCENTER": 0,
    "RGB": 3,
    "HSI": 5,
    "P2": 0,
    "P3": 1,
    "P6": 2,
    "BMP": 3,
    "P5": 4,
    "CONSTANT_DISTRIBUTION": 0,
    "STATISTIC_DISTRIBUTION": 1,
    "GAUSSIAN_DISTRIBUTION": 2,
    "LINEAR_SCAN": 0,
    "COARSE2FINE_SCAN": 1,
    "DISPARITY_MAP_FILTER_INIT": 0,
    "DISPARITY_MAP_FILTER_SAMPLE": 1,
    "DISPARITY_MAP_FILTER_OPTIMIZE": 2,
}

SETTINGS: dict[str, int | float] = {
    "NEURON_MEMORY_SIZE": USUAL_ROWS,
    "TYPE_MOVING_FRAME": CONSTANTS["MOVING_CENTER"],
    "TYPE_SHOW": CONSTANTS["SHOW_WINDOW"],
    "CALL_UPDATE_FUNCTIONS": 1,
    "LOG_POLAR_SCALE_FACTOR": 1.0,
}
"""The variables that pymae itself reads."""

ENGINE_VARIABLES: dict[str, int | float] = SETTINGS | {
    "NEURON_MEMORY_INDEX_SIZE": 5,
    "KERNEL_SIZE": 15,
    "DUMMY_OUTPUT_ACTIVATION_VALUE": -1,
    "PYRAMID_LEVEL": 0,
    "RANGE": 3 * math.pi,
    "SIGMA": 5 * math.pi / 6,
    "CUT_POINT": 30.0,
    "CAMERA_DISTANCE": 7.0,
    "FOCAL_DISTANCE": 2000.0,
    "N_SYNAPSES": 8,
    "VERGENCE_SCAN_TYPE": 0,
}


def is_log_factor(number: float) -> bool:
    return number == CONSTANTS["SERENO_MODEL"] or (number > 0 and number != 1)
