"""The page's charts."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.ticker import PercentFormatter

from kernelpack.lab.report.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PURPLE,
    Canvas,
    Chart,
    Key,
    styled,
)
from kernelpack.lab.report.comparison import Arm
from kernelpack.lab.report.learning import Curve, Learning, learning
from kernelpack.lab.report.mood import BIN_EDGES, Mood
from kernelpack.lab.report.quality import Calibration, Quality, share_interval

PARTS = {"train": ORANGE, "validation": BLUE}


def epoch_line(canvas: Canvas, name: str, colour: str, curve: Curve, figure: str) -> None:
    canvas.line(name, colour, curve.epochs, curve.figures[figure], marker="o")
    canvas.count_across()


@styled
def learning_curve(learned: Learning, figure: str) -> Chart:
    canvas = Canvas("epoch")
    for part, colour in PARTS.items():
        for member in learned.members:
            values = member.figures[f"{part}_{figure}"]
            canvas.axes.plot(member.epochs, values, color=colour, alpha=0.3, linewidth=1)
        epoch_line(canvas, part, colour, learned.mean, f"{part}_{figure}")
    if epoch := learned.mean.overfits_from:
        canvas.mark("overfitting starts", epoch)
    return canvas.chart()


@styled
def arm_curves(arms: Sequence[Arm], figure: str) -> Chart | None:
    canvas = Canvas("epoch")
    for arm, colour in zip(arms, cycle(PALETTE)):
        if learned := learning(arm.run.record["members"]):
            epoch_line(canvas, arm.name, colour, learned.mean, figure)
    return canvas.chart() if canvas.legend else None


@styled
def against_the_cut(quality: Quality) -> Chart:
    canvas, curves = Canvas("cut"), quality.curves
    canvas.line("precision", GREEN, curves.cuts, curves.precision, linewidth=1.4)
    canvas.line("recall", PURPLE, curves.cuts, curves.recall, linewidth=1.4)
    canvas.line("F1", BLUE, curves.cuts, curves.f1, linewidth=2.6)
    canvas.mark("cut used", quality.cut)
    canvas.axes.set(xlim=(0, 1), ylim=(0, 1.02))
    return canvas.chart()


@styled
def reliability(calibration: Calibration) -> Chart:
    canvas = Canvas("mean score")
    scores, shares = calibration.scores, calibration.shares
    low, high = zip(*map(share_interval, calibration.positives, calibration.rows), strict=True)
    canvas.axes.vlines(scores, low, high, color=BLUE, alpha=0.35, linewidth=3)
    canvas.line("share insincere", BLUE, scores, shares, marker="o")
    canvas.line("perfect", GREY, [0, 1], [0, 1], linestyle="dashed", linewidth=1.2)
    canvas.axes.set(xlim=(0, 1), ylim=(0, 1.02))
    return canvas.chart()


@styled
def growing_blend(blends: Sequence[Mapping[str, float]]) -> Chart:
    canvas = Canvas("networks in the blend")
    latest = {blend["members"]: blend["holdout_f1"] for blend in blends}
    canvas.line("validation F1", BLUE, list(latest), list(latest.values()), marker="o")
    canvas.count_across()
    return canvas.chart()


@styled
def sentiment_by_class(mood: Mood) -> Chart:
    canvas = Canvas("VADER compound score")
    middles, width = (BIN_EDGES[1:] + BIN_EDGES[:-1]) / 2, 0.42 * np.diff(BIN_EDGES)
    classes = [("sincere", BLUE, mood.sincere, -1), ("insincere", ORANGE, mood.insincere, 1)]
    for name, colour, spread, side in classes:
        canvas.axes.bar(middles, spread.shares, side * width, align="edge", color=colour)
        canvas.legend.append(Key(name, colour, "solid"))
    canvas.axes.set_xlim(-1, 1)
    canvas.axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return canvas.chart()
