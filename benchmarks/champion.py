"""A driver's lap of each track. Run `python benchmarks/champion.py [DRIVER] [--torcs]`.

Without --torcs: pymae's own tracks and TORCS's road tracks, in the embedded simulator. With it: the road
tracks in the real TORCS.
"""

import click

from pymae.driving.driver import load_driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import drive
from pymae.driving.torcs.simulator import Torcs
from pymae.driving.tracks import OWN_TRACKS, load_track, torcs_tracks

SECONDS = 3600


@click.command()
@click.argument("name", default="champion")
@click.option("--torcs", is_flag=True)
def main(name, torcs):
    driver, roads, clean = load_driver(name), torcs_tracks("road"), 0
    print("| Track | Lap, m | Driven, m | Ending | Damage | m/s | Off the road | Steering change |")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    for track in map(load_track, roads if torcs else [*OWN_TRACKS, *roads]):
        lap = drive(driver, Torcs(track) if torcs else Embedded(track), SECONDS, laps=1)
        clean += track.name in roads and lap.ending == "laps" and not lap.damage
        print(
            f"| {track.name} | {track.length:,.0f} | {lap.distance:,.0f} | {lap.ending} | {lap.damage:.2g} "
            f"| {lap.distance / lap.seconds:.1f} | {lap.off_road:.0%} | {lap.jerk:.3f} |"
        )
    print(f"\nLapped {clean} of TORCS's {len(roads)} road tracks undamaged.")


if __name__ == "__main__":
    main()
