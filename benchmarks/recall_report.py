"""The figures of `recall.py` as Markdown tables and a plot. What needs MAE's times is NaN without them."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

WORKLOADS = "vergence", "digits", "faces", "stereo", "shared"
RECALL_TARGETS = dict.fromkeys(WORKLOADS, 20) | {"vergence": 50}  # Times MAE.
SHARE_OF_LIMIT = 0.7

Figures = dict[str, dict[str, float]]
Row = Iterable[str]


class Report:
    def __init__(self, figures: Figures, mae: Figures, seed: int) -> None:
        self.drawn = figures[f"drawn:{seed}"]
        self.figures, unknown = figures, dict.fromkeys(("build", "train", "recall"), math.nan)
        self.mae = {name: unknown | mae.get(name, {}) for name in WORKLOADS}

    def tables(self) -> dict[str, str]:
        rows = {
            "targets": self._targets(),
            "recall": self._recall(),
            "training": self._training(),
            "command": self._command(),
            "scaling": self._scaling(),
            "drawn": self._drawn(),
        }
        return {name: _markdown(*found) for name, found in rows.items()}

    def plot(self, path: Path) -> None:
        figure = Figure((8, 3.4), dpi=110, layout="constrained")
        axes, places = figure.add_subplot(), np.arange(len(WORKLOADS))
        colours = "#1f5fa8", "#6f9fd8", "#b9d0ec", "#c8611a", "#efb98f"
        for number, (way, colour) in enumerate(zip(self._recalls(WORKLOADS[0]), colours, strict=True)):
            gains = [self.mae[name]["recall"] / self._recalls(name)[way] for name in WORKLOADS]
            bars = axes.bar(places + (number - 2) * 0.17, gains, 0.16, color=colour, label=way)
            axes.bar_label(bars, fmt="%.0f", fontsize=8, padding=2, bbox={"color": "white", "pad": 0})
        axes.hlines(
            list(RECALL_TARGETS.values()), places - 0.45, places + 0.1, "k", "dotted", label="Target for one"
        )
        axes.set(yscale="log", ylim=(1, 500), ylabel="Recall, times as fast as MAE")
        axes.set_xticks(places, WORKLOADS)
        axes.yaxis.set_major_formatter("{x:.0f}")
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside upper center", ncols=6, frameon=False, fontsize=9)
        figure.savefig(path)

    def _recalls(self, name: str) -> dict[str, float]:
        own, avx2 = self.figures[f"all:{name}"], self.figures[f"avx2:{name}"]
        return {
            "Python": own["Python"],
            "CDL": own["CDL"],
            "Python, AVX2": avx2["Python"],
            "Batch": own["batch"],
            "Batch, AVX2": avx2["batch"],
        }

    def _targets(self) -> Iterator[Row]:
        yield "Work", "Target", "Measured", ""
        for name in WORKLOADS:
            own, target = self.figures[f"all:{name}"], RECALL_TARGETS[name]
            gain = self.mae[name]["recall"] / own["Python"]
            share = max(own["count limit"], own["read limit"]) / own["Python"]
            verdict = "met" if share >= SHARE_OF_LIMIT else _verdict(gain, target, math.inf)
            measured = f"{_times(gain)}, {share:.0%}"
            yield (
                f"One recall, {name}",
                f"{target}x MAE, or {SHARE_OF_LIMIT:.0%} of the limit",
                measured,
                verdict,
            )
        digits, avx2, mae = self.figures["all:digits"], self.figures["avx2:digits"], self.mae["digits"]
        vergence, everything = (
            self.figures["all:vergence"],
            [self.figures[f"all:{name}"] for name in WORKLOADS],
        )
        yield _at_least("One recall, vergence", 14, "plain numpy", vergence["over plain numpy"])
        yield "The same", "", f"{_number(vergence['over tuned numpy'])}x tuned numpy", ""
        yield _at_least("Batched digits", 150, "MAE", mae["recall"] / digits["batch"])
        yield _at_least("Batched digits", 5, "FAISS", digits["FAISS"] / digits["batch"])
        yield _at_least("Batched digits, both on AVX2", 2, "FAISS", avx2["FAISS"] / avx2["batch"])
        yield _at_least(
            "Batched digits", SHARE_OF_LIMIT, "the counting limit", digits["count limit"] / digits["batch"]
        )
        yield _at_least("Training 60,000 digits in a batch", 100, "MAE", mae["train"] / digits["train batch"])
        yield _at_least("The same, one by one", 100, "MAE", mae["train"] / digits["train Python"])
        slowest = max(own["train CDL"] / own["train Python"] for own in everything)
        yield _at_most("A CDL training loop, worst workload", 1.1, "Python's time", slowest)
        yield _at_most(
            "Memory, worst workload", 1.25, "the packed rows", max(own["memory"] for own in everything)
        )
        growth = self.figures["peak:digits"]["growth"]
        yield _at_most(
            "The process's peak growth, learning digits one by one", 1.25, "the packed rows", growth
        )
        for name in ("digits", "stereo"):
            for key, work in (("batch", "batched recall"), ("one", "one recall"), ("training", "training")):
                yield _at_least(
                    f"Two threads, {name}, {work}", 1.8, "one", self.figures[f"threads:{name}"][key]
                )
            yield (
                f"Two threads, a bare read of as much memory as {name}",
                "",
                _times(self.figures[f"threads:{name}"]["reading"]),
                "",
            )

    def _recall(self) -> Iterator[Row]:
        yield "ms a recall", "MAE", *self._recalls(WORKLOADS[0]), "Counting limit", "Reading limit"
        for name in WORKLOADS:
            limits = (self.figures[f"all:{name}"][f"{kind} limit"] for kind in ("count", "read"))
            yield name, *_milliseconds(self.mae[name]["recall"], *self._recalls(name).values(), *limits)

    def _training(self) -> Iterator[Row]:
        yield "ms an example", "MAE", "Python", "CDL", "Batch"
        for name in WORKLOADS:
            own = (self.figures[f"all:{name}"][f"train {way}"] for way in ("Python", "CDL", "batch"))
            yield name, *_milliseconds(self.mae[name]["train"], *own)

    def _command(self) -> Iterator[Row]:
        yield "Seconds", "Examples", "Recalls", "MAE", "`pymae run`"
        for name in WORKLOADS:
            own, mae = self.figures[f"all:{name}"], self.mae[name]
            theirs = mae["build"] + own["rows"] * mae["train"] + own["queries"] * mae["recall"]
            yield name, f"{own['rows']:,}", f"{own['queries']:,}", _number(theirs), _number(own["command"])

    def _scaling(self) -> Iterator[Row]:
        yield "Ten times the", "Training", "One recall", "A batch", "Memory", "A bare read of it"
        for what, growth in _grouped(self.figures["scaling"]).items():
            yield (
                what,
                *(f"{growth[cost]:.1f}x" for cost in ("training", "one", "batch", "memory", "reading")),
            )

    def _drawn(self) -> Iterator[Row]:
        yield "Neurons", "Synapses", "Rows", "Python", "CDL", "Batch", "FAISS, batch", "FAISS over pymae"
        for own in sorted(_grouped(self.drawn).values(), key=lambda own: own["FAISS"] / own["batch"]):
            sizes = (f"{own[size]:,}" for size in ("neurons", "synapses", "rows"))
            times = _milliseconds(*(own[way] for way in ("Python", "CDL", "batch", "FAISS")))
            yield *sizes, *times, _times(own["FAISS"] / own["batch"])


def _grouped(figures: dict[str, float]) -> Figures:
    """By all but the last word of their names."""
    groups: Figures = {}
    for name, value in figures.items():
        group, _, last = name.rpartition(" ")
        groups.setdefault(group, {})[last] = value
    return groups


def _at_least(work: str, target: float, peer: str, ratio: float) -> Row:
    return work, f"{target}x {peer}", _times(ratio), _verdict(ratio, target, math.inf)


def _at_most(work: str, target: float, peer: str, ratio: float) -> Row:
    return work, f"at most {target}x {peer}", _times(ratio), _verdict(ratio, 0, target)


def _verdict(value: float, least: float, most: float) -> str:
    return "" if math.isnan(value) else "met" if least <= value <= most else "**missed**"


def _times(ratio: float) -> str:
    return "not measured" if math.isnan(ratio) else f"{_number(ratio)}x"


def _number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _milliseconds(*seconds: float) -> list[str]:
    return [_number(1000 * each) for each in seconds]


def _markdown(heading: Row, *rows: Row) -> str:
    lines = [f"| {' | '.join(row)} |\n" for row in (heading, *rows)]
    return "".join([lines[0], "|---" * len(list(heading)) + "|\n", *lines[1:]])
