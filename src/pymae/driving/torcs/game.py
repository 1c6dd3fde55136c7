"""One car on one track, moved by TORCS's physics and drawn by its graphics."""

import ctypes
import math
import os
from ctypes import byref, c_float, pointer

from pymae.driving.torcs import records
from pymae.driving.torcs.library import Library
from pymae.driving.torcs.messages import Report
from pymae.driving.torcs.screen import Window

_MODEL, _CATEGORY = b"car1-trb1", b"trb1"
_PROFESSIONAL = 3  # Lower skills get extra grip and less damage; a rookie gets no damage at all.
_READ, _MERGE_AND_RELEASE, _FROM_MIDDLE, _NO_TELEMETRY = 1, 15, 1, -1
_HIT_BARRIER_OR_WALL = 0b110

_TICK, _CONTROL_SECONDS = 0.002, 0.02
_FREE_SLIP, _MOST_SLIP = 1.0, 3.0  # By how many m/s a driven wheel outruns the car.
_DROP, _SETTLING_SECONDS = 0.3, 1.0
_SHIFT_UP, _SHIFT_DOWN = 0.9, 0.75


class Game:
    def __init__(self, library: Library, track_file: str, sight: float) -> None:
        self._library = library
        library.start_framework()
        library.set_settings_folder(b"./")
        self._track = library.build_track(os.fsencode(track_file))
        self.category = os.fsdecode(self._track[0].category)
        self.mesh = os.fsdecode(
            library.read_text(self._track[0].settings, b"Graphic", b"3d description", b"track.ac")
        )
        self._car_settings = library.merge_settings(
            library.read_settings(b"categories/%s.xml" % _CATEGORY, _READ),
            library.read_settings(b"cars/%s/%s.xml" % (_MODEL, _MODEL), _READ),
            _MERGE_AND_RELEASE,
        )
        self._car = records.Car()
        self._situation = records.Situation(car_count=1, cars=pointer(pointer(self._car)))
        track_factor = library.read_number(self._track[0].settings, b"Graphic", b"fov factor", None, 1)
        self._sight = sight * track_factor
        self._place_car()

    def show_in(self, window: Window) -> None:
        library = self._library
        library.check_opengl()
        library.start_scene_graph()
        library.load_scenery(self._track)
        library.open_view(0, 0, *window.size, 0, library.create_screen())
        library.load_cars(byref(self._situation))

    def restart(self) -> None:
        self._library.stop_physics()
        self._place_car()

    def drive(self, steering: float, pedal: float, seconds: float) -> None:
        car = self._car
        car.steering, car.brake, car.gear = steering, max(-pedal, 0), self._best_gear()
        for _ in range(round(seconds / _CONTROL_SECONDS)):
            car.throttle = max(min(pedal, self._most_throttle()), 0)
            self._advance(_CONTROL_SECONDS)
        along = self._library.distance_at(byref(car.place))
        self._distance += math.remainder(along - self._distance, self._track[0].length)

    def draw(self) -> None:
        self._library.draw(byref(self._situation))

    def report(self) -> Report:
        car, (x, y, yaw) = self._car, self._start
        ahead = complex(car.x - x, car.y - y) * complex(math.cos(yaw), -math.sin(yaw))
        return Report(
            x=ahead.real,
            y=ahead.imag,
            heading=math.remainder(car.yaw - yaw, math.tau),
            speed=car.speed,
            distance=self._distance,
            offset=car.place.left_of_middle,
            damage_points=car.damage - self._landing_damage,
            has_crashed=bool(car.collisions & _HIT_BARRIER_OR_WALL),
            pose=car.pose[:],
            eye=car.bonnet[:],
            sight=self._sight,
        )

    def _place_car(self) -> None:
        """At rest in the middle of the start line."""
        library, car = self._library, self._car
        ctypes.memset(byref(car), 0, ctypes.sizeof(car))
        car.model, car.skill = _MODEL, _PROFESSIONAL
        car.settings = car.driver_settings = self._car_settings
        car.place.segment = self._track[0].last_segment[0].next
        place, x, y = byref(car.place), c_float(), c_float()
        library.locate(place, byref(x), byref(y), _FROM_MIDDLE)
        car.x, car.y, car.yaw = self._start = x.value, y.value, library.direction_at(place)
        car.z = library.height_at(place) + _DROP
        library.start_physics(1, self._track, 0, 1)  # No fuel is burnt, and damage counts in full.
        library.add_car(byref(car), byref(records.Race(track=self._track)))
        car.brake = 1
        self._advance(_SETTLING_SECONDS)
        self._distance, self._landing_damage = 0.0, car.damage  # A banked start can cost a few points.

    def _advance(self, seconds: float) -> None:
        advance, situation = self._library.advance, byref(self._situation)
        for _ in range(round(seconds / _TICK)):
            advance(situation, _TICK, _NO_TELEMETRY)

    def _most_throttle(self) -> float:
        """Traction control. A driver cannot see its wheels spin, and first gear spins them in any bend."""
        car = self._car
        slip = max(car.rear_left_spin, car.rear_right_spin) * car.rear_wheel_radius - max(car.speed, 0)
        return (_MOST_SLIP - slip) / (_MOST_SLIP - _FREE_SLIP)

    def _best_gear(self) -> int:
        car = self._car
        gear, ratios = max(car.gear, 1), car.gear_ratios[1:]
        share_of_red_line = car.speed / car.rear_wheel_radius / car.red_line
        if share_of_red_line * ratios[gear] > _SHIFT_UP and ratios[gear + 1]:
            return gear + 1
        return gear - 1 if gear > 1 and share_of_red_line * ratios[gear - 1] < _SHIFT_DOWN else gear
