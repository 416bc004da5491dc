"""Where to cut the scores for the best F1. A row is flagged when its score is at least the cut."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def best_cut(truth: NDArray[np.int8] | Floats, scores: Floats) -> tuple[float, float]:
    """The exact best cut and its F1. With chances for `truth`, it is the expected F1.

    Tied rows are flagged together, and the cut lies halfway down to the next score.
    """
    order = np.argsort(-scores, kind="stable")
    ranked, hits = scores[order], np.cumsum(truth[order], dtype=np.float64)
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    f1 = 2 * hits[ends] / (ends + 1 + hits[-1])
    end = ends[np.argmax(f1)]
    lowest, below = ranked[end], ranked[min(end + 1, len(ranked) - 1)]
    halfway = (lowest + below) / 2
    return float(halfway if halfway > below else lowest), float(f1.max())
