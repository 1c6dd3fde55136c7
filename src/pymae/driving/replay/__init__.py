"""Showing a drive: the view from the car, the path on the track map, and the two trees."""
