"""Each stage's processor time at full size, and its wall time once stages share the cores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from insincere.linear import MOST_OF_A_CLASS
from insincere.vector_scan import BLOCK_BYTES, MOST_BLOCKS_AHEAD

Json = dict[str, Any]
VOCABULARY_GROWTH = 0.6  # Heaps' law: distinct words go with this power of the rows
SCORING_TO_FITTING = 0.1  # what the linear model spends on a row it scores, against one it fits


@dataclass(frozen=True)
class Scale:
    train_rows: int
    positives: int
    test_rows: int
    vector_growth: float = 1.0  # the real vector files' size over that of the rehearsed ones


@dataclass
class StageForecast:
    name: str
    measured: float
    peak_bytes: float
    cpu_seconds: float
    after: tuple[str, ...]
    start: float = math.inf
    end: float = math.inf


def work(name: str, scale: Scale) -> float:
    """What a stage's time is linear in."""
    rows = scale.train_rows + scale.test_rows
    if name == "sentiment":
        return scale.train_rows
    if name == "linear":
        classes = scale.positives, scale.train_rows - scale.positives
        return sum(min(count, MOST_OF_A_CLASS) for count in classes) + SCORING_TO_FITTING * rows
    return rows if name in ("read", "tokens") else math.pow(rows, VOCABULARY_GROWTH)


def scale_of(record: Json) -> Scale:
    return Scale(*(record["data"][key] for key in ("train_rows", "positives", "test_rows")))


def extended(points: Sequence[tuple[float, float]], target: float) -> float:
    """Along the line through two points, or through one and the origin."""
    (x0, y0), (x1, y1) = [(0.0, 0.0), *points][-2:]
    slope = max((y1 - y0) / (x1 - x0), 0) if x1 > x0 else y1 / x1
    return max(y1 + slope * (target - x1), min(y0, y1))


def forecast_stages(records: Sequence[Json], scale: Scale) -> list[StageForecast]:
    """`records` are one or two runs, the larger last."""
    by_name = [{stage["name"]: stage for stage in record["stages"]} for record in records]
    names = [name for name in by_name[-1] if not name.startswith("member")]
    forecasts = []
    for name in names:
        runs = [(scale_of(r), s[name]) for r, s in zip(records, by_name, strict=True) if name in s]
        latest = runs[-1][1]
        cpu = [(work(name, size), whole_cpu(stage)) for size, stage in runs]
        memory = [(work(name, size), stage["peak_bytes"]) for size, stage in runs]
        seconds = extended(cpu, work(name, scale))
        if "worker" in name:  # loading and compiling cost the same at any size
            seconds = latest["cpu_seconds"]
        elif name.startswith("vectors"):
            seconds = max(seconds, cpu[-1][1] * scale.vector_growth)
        peak = extended(memory, work(name, scale))
        forecasts.append(
            StageForecast(name, latest["seconds"], peak, seconds, follows(name, names))
        )
    share_cores(forecasts, records[-1]["cores"], head_starts(by_name[-1], scale))
    return sorted(forecasts, key=lambda stage: stage.end)


def whole_cpu(stage: Json) -> float:
    """As if the rehearsal's own short deadline had not cut the stage off."""
    return float(stage["cpu_seconds"] * stage["total"] / max(stage["done"], 1e-9))


def follows(name: str, names: list[str]) -> tuple[str, ...]:
    if name.startswith("measure"):
        return tuple(other for other in names if not other.startswith("measure"))
    earlier = {"tokens": "read", "sentiment": "read", "linear": "tokens", "start": "linear"}
    return tuple(other for other in names if other == earlier.get(name.split()[0]))


def head_starts(stages: Json, scale: Scale) -> dict[str, float]:
    """The share of each vector scan that can be done before the words are known."""
    ahead = MOST_BLOCKS_AHEAD * BLOCK_BYTES / scale.vector_growth
    scans = {name: stage for name, stage in stages.items() if name.startswith("vectors")}
    return {name: min(ahead / stage["total"], 0.5) for name, stage in scans.items()}


def share_cores(stages: list[StageForecast], cores: int, head_start: dict[str, float]) -> None:
    """Play the run through, with the cores divided evenly among the stages that can work."""
    left = {stage.name: stage.cpu_seconds for stage in stages}
    now, tick = 0.0, max(sum(left.values()) / 5000, 1e-3)

    def can_work(stage: StageForecast) -> bool:
        ahead = 1 - head_start.get(stage.name, 1)
        waits = "tokens" in left and left[stage.name] < stage.cpu_seconds * ahead
        return not waits and left.keys().isdisjoint(stage.after)

    while left:
        working = [stage for stage in stages if stage.name in left and can_work(stage)]
        for stage in working:
            stage.start = min(stage.start, now)
            left[stage.name] -= tick * min(cores / len(working), 1)
            if left[stage.name] <= 0:
                stage.end = now + tick
                del left[stage.name]
        now += tick
