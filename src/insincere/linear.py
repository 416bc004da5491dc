"""Logistic regression on words, word pairs and character n-grams: the first real submission.

A row's character n-grams are those of its words, so they stay factored as (rows x words) times
(words x n-grams). Multiplied out, they would take gigabytes at the competition's size.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from insincere.budget import Guard
from insincere.split import Rows, Split
from insincere.tokens import Tokens

Floats = NDArray[np.float32]
HASH_BITS = 20
MOST_OF_A_CLASS = 200_000
ITERATIONS, LEAST_ITERATIONS = 50, 8
PENALTY = 1.0
PAIR_WEIGHT, PIECE_WEIGHT = 0.7, 0.35


@dataclass(frozen=True)
class Design:
    words: sparse.csr_array  # rows x words
    pieces: sparse.csr_array  # words x (the word itself, then its n-grams)
    pairs: sparse.csr_array  # rows x hashed word pairs

    def times(self, weights: Floats) -> Floats:
        of_pieces, of_pairs = np.split(weights, [self.pieces.shape[1]])
        return np.asarray(self.words @ (self.pieces @ of_pieces) + self.pairs @ of_pairs)

    def totals(self, per_row: Floats) -> Floats:
        return np.concatenate([per_row @ self.words @ self.pieces, per_row @ self.pairs])


def linear_logits(
    tokens: Tokens, labels: NDArray[np.int8], split: Split, guard: Guard
) -> NDArray[np.float64]:
    """Fit on `split.fit`, and score every row."""
    design = design_of(tokens)
    rows, weights = capped(labels, split.fit)
    fitted, bias = fit(
        Design(design.words[rows], design.pieces, design.pairs[rows]), labels[rows], weights, guard
    )
    return design.times(fitted).astype(np.float64) + bias


def design_of(tokens: Tokens) -> Design:
    lowered: dict[str, int] = {}
    lower_of = [lowered.setdefault(word.lower(), len(lowered)) for word in tokens.words]
    numbers = np.array(lower_of, np.int32)[tokens.numbers]
    offsets, lengths = tokens.offsets.astype(np.int32), np.diff(tokens.offsets)
    values = np.repeat((lengths**-0.5).astype(np.float32), lengths)
    previous = np.roll(numbers, 1).astype(np.uint32)
    previous[offsets[:-1]] = 0
    pairs = bucket(previous * np.uint32(1_000_003) + numbers.view(np.uint32))
    return Design(
        words=sparse.csr_array((values, numbers, offsets), (len(lengths), len(lowered))),
        pieces=pieces_of(list(lowered)),
        pairs=sparse.csr_array(
            (values * PAIR_WEIGHT, pairs, offsets), (len(lengths), 2**HASH_BITS)
        ),
    )


def bucket(keys: NDArray[np.uint32]) -> NDArray[np.int32]:
    """Fibonacci hashing."""
    return (keys * np.uint32(2_654_435_761) >> np.uint32(32 - HASH_BITS)).astype(np.int32)


def pieces_of(words: list[str]) -> sparse.csr_array:
    padded = [f" {word[:30]} ".encode() for word in words]
    letters = np.frombuffer(b"".join(padded), np.uint8)
    owner = np.repeat(np.arange(len(words), dtype=np.int32), list(map(len, padded)))
    keys, rows, columns = letters.astype(np.uint32), [], []
    for extra in range(1, 5):
        keys = keys[:-1] * np.uint32(16_777_619) + letters[extra:]
        if extra >= 2:
            within_word = owner[:-extra] == owner[extra:]
            rows.append(owner[extra:][within_word])
            columns.append(bucket(keys[within_word]))
    places = np.concatenate(rows), np.concatenate(columns)
    values = np.full(len(places[0]), PIECE_WEIGHT, np.float32)
    grams = sparse.csr_array((values, places), (len(words), 2**HASH_BITS))
    return sparse.hstack([sparse.eye_array(len(words), dtype=np.float32), grams], format="csr")


def capped(labels: NDArray[np.int8], rows: Rows) -> tuple[Rows, Floats]:
    """Evenly spaced rows of a large class, weighted to stand for all of it."""
    classes = [rows[labels[rows] == label] for label in (0, 1)]
    strides = [max(len(group) / MOST_OF_A_CLASS, 1) for group in classes]
    kept = np.concatenate(
        [
            group[np.arange(0, len(group) - 0.5, stride).astype(int)]
            for group, stride in zip(classes, strides, strict=True)
        ]
    )
    return kept, np.array(strides, np.float32)[labels[kept]]


def fit(
    design: Design, labels: NDArray[np.int8], weights: Floats, guard: Guard
) -> tuple[Floats, float]:
    positive, negative = design.totals(weights * labels), design.totals(weights * (1 - labels))
    used = np.flatnonzero(positive + negative)
    positive, negative = positive[used] + 0.25, negative[used] + 0.25
    # As in NB-SVM, a feature that leans to one class is penalised less.
    scale = 0.5 + np.abs(np.log(positive / positive.sum() / (negative / negative.sum())))
    coefficients = np.zeros(design.pieces.shape[1] + design.pairs.shape[1], np.float32)

    def loss_and_gradient(x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        coefficients[used] = x[1:] * scale
        logits = design.times(coefficients).astype(np.float64) + x[0]
        errors = weights * (special.expit(logits) - labels)
        loss = weights @ (np.logaddexp(0, logits) - labels * logits) + PENALTY / 2 * x[1:] @ x[1:]
        gradient = design.totals(errors.astype(np.float32))[used] * scale + PENALTY * x[1:]
        return float(loss), np.append(errors.sum(), gradient)

    iterations = iter(range(1, ITERATIONS + 1))

    def check_time(_: object) -> None:
        done = next(iterations)
        if not guard.allows(done, ITERATIONS) and done >= LEAST_ITERATIONS:
            raise StopIteration

    start = np.append(special.logit(np.average(labels, weights=weights)), np.zeros(len(used)))
    options = {"maxiter": ITERATIONS, "maxcor": 5}
    best = optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", callback=check_time, options=options
    ).x
    coefficients[used] = best[1:] * scale
    return coefficients, float(best[0])
