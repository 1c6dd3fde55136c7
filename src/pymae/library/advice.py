"""Names that each MAE application defined in its own way, and the built-in that does their usual job."""

from pymae.registry.catalogue import advise
from pymae.registry.definitions import Role

ADVICE = {
    Role.FILTER: {
        "traffic_sign_reshape_opencv": "crop_and_resize",
        "face_reshape_filter2": "rotate_and_zoom",
    },
    Role.GENERATOR: {"input_generator": "dataset_input or image_input"},
    Role.CONTROLLER: {"input_controler": "no_action"},
    Role.HANDLER: {
        "output_handler": "majority_vote",
        "output_handler_average": "mean_value",
        "output_handler_max_value_position": "log_polar_peak_position",
        "output_handler_mean_position": "log_polar_mean_position",
        "output_handler_resize": "no_action",
        "output_handler_weighted_average_value_position": "peak_position",
    },
    Role.FUNCTION: {
        "ForwardVisualSearchNetwork": "forward_in_order",
        "GetConfidence": "confidence",
        "GetImage": "load_sample",
        "GetRandomFace": "load_sample",
        "GetSample": "load_sample",
        "Move2Nose": "statement `move`",
        "MoveToPoint": "statement `move` and set_variable",
        "MoveToTargetCenter": "statement `move` and set_variable",
        "ResetStatistics": "reset_statistics",
        "SetNetworkStatus": "open_dataset and keep_score",
        "SetScaleFactor": "set_variable",
        "ShowStatistics": "print_statistics",
    },
}

for role, built_ins in ADVICE.items():
    for old_name, built_in in built_ins.items():
        advise(role, old_name, built_in)
