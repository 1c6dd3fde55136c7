"""The few fields that we touch in the records of TORCS 1.3.7, by their byte offsets on x86-64."""

import ctypes
from ctypes import c_char, c_char_p, c_float, c_int, c_void_p
from typing import Any


def _record(name: str, size: int, **fields: tuple[int, Any]) -> Any:
    """A structure of `size` bytes that names only some of them."""
    members, end = [], 0
    for field, (offset, kind) in fields.items():
        members += [(f"_before_{field}", c_char * (offset - end)), (field, kind)]
        end = offset + ctypes.sizeof(kind)
    return type(name, (ctypes.Structure,), {"_fields_": [*members, ("_rest", c_char * (size - end))]})


Segment = _record("Segment", 0xF0, next=(0xE8, c_void_p))
Track = _record(
    "Track",
    0x98,
    settings=(0x18, c_void_p),
    category=(0x28, c_char_p),
    length=(0x38, c_float),
    last_segment=(0x90, ctypes.POINTER(Segment)),
)
Place = _record("Place", 0x20, segment=(0, c_void_p), left_of_middle=(0x14, c_float))
Car = _record(
    "Car",
    0xA78,
    model=(0x44, c_char * 32),
    skill=(0x90, c_int),
    bonnet=(0xB8, c_float * 3),
    rear_wheel_radius=(0x110, c_float),
    x=(0x148, c_float),
    y=(0x14C, c_float),
    z=(0x150, c_float),
    yaw=(0x15C, c_float),
    speed=(0x160, c_float),
    pose=(0x1DC, c_float * 16),
    place=(0x220, Place),
    driver_settings=(0x348, c_void_p),
    settings=(0x350, c_void_p),
    rear_right_spin=(0x448, c_float),
    rear_left_spin=(0x4A0, c_float),
    red_line=(0x54C, c_float),
    gear_ratios=(0x564, c_float * 10),  # reverse, neutral, first, ...
    collisions=(0x5B4, c_int),
    damage=(0x5D8, c_int),
    steering=(0x600, c_float),
    throttle=(0x604, c_float),
    brake=(0x608, c_float),
    gear=(0x610, c_int),
)
Situation = _record("Situation", 0x40, car_count=(0, c_int), cars=(0x38, ctypes.POINTER(ctypes.POINTER(Car))))
Race = _record("Race", 0x190, track=(0x10, ctypes.POINTER(Track)))
