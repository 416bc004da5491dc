"""F1 within groups of questions: by length, by sentiment and by unknown words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelpack.lab.report.judged import Judged
from kernelpack.lab.report.quality import Confusion, confusion

# Each group's name and its lowest value.
LENGTHS = {
    "under 8": 0,
    "8 to 11": 8,
    "12 to 15": 12,
    "16 to 23": 16,
    "24 to 39": 24,
    "40 or more": 40,
}
SENTIMENTS = {
    "very negative": -1,
    "negative": -0.5,
    "neutral": -0.05,
    "positive": 0.05,
    "very positive": 0.5,
}
UNKNOWN_WORDS = {"none": 0, "one": 1, "two": 2, "three or more": 3}


@dataclass(frozen=True)
class Slice:
    name: str
    confusion: Confusion


def sliced(rows: Judged, values: NDArray[Any], groups: Mapping[str, float]) -> list[Slice]:
    """Empty groups are left out."""
    places = np.digitize(values, list(groups.values())) - 1
    return [
        Slice(name, confusion(rows.labels[inside], rows.flagged[inside]))
        for place, name in enumerate(groups)
        if (inside := places == place).any()
    ]
