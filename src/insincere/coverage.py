"""How much of the text the vectors know, for the log and the report."""

from typing import Any

import numpy as np

from insincere.embeddings import known_words
from insincere.features import Features
from insincere.split import Rows
from insincere.tokens import RESERVED

MISSING_WORDS_KEPT = 40


def coverage(features: Features) -> dict[str, Any]:
    tokens, known = features.tokens, known_words(features.embeddings)
    missing = len(RESERVED) + np.flatnonzero(~known[len(RESERVED) :])[:MISSING_WORDS_KEPT]
    return {
        "words": float(known[len(RESERVED) :].mean()),
        "tokens": float(np.average(known, weights=tokens.counts)),
        "missing": [[tokens.words[word][:60], int(tokens.counts[word])] for word in missing],
    }


def unknown_counts(features: Features, rows: Rows) -> list[int]:
    unknown = ~known_words(features.embeddings)[features.tokens.numbers]
    counts: list[int] = np.add.reduceat(unknown, features.tokens.offsets[:-1], dtype=np.int16)[
        rows
    ].tolist()
    return counts
