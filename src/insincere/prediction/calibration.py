"""Logits to probabilities that can be taken at their word, also where the classes' shares move."""

import numpy as np

from insincere.data.labels import LabelArray
from insincere.data.split import Floats
from insincere.prediction.metrics import logit, sigmoid

WEIGHT_SPREAD = 0.15  # a few validation rows move the weights little, and many decide them
BIAS_PENALTY = 0.1
MIN_WEIGHT = 1e-3  # never turn a ranking upside down
NEWTON_STEPS, EM_STEPS, EM_TOLERANCE = 25, 200, 1e-5
# The test's share is taken to differ only if its mean score differs by this many standard errors
# and by this many logits. Otherwise the estimate would add more noise than it takes away.
MIN_STANDARD_ERRORS, MIN_LOGIT_GAP = 4, 0.15
MIN_TEST_ROWS = 30


def fit_weights(usual: Floats, logits: Floats, labels: LabelArray) -> Floats:
    """Logistic regression on the columns of `logits`, drawn towards the `usual` weights.

    The result has one more entry, the bias.
    """
    columns = np.column_stack([logits, np.ones(len(logits))])
    weights = prior = np.append(usual, 0.0)
    penalty = np.append(np.full(len(usual), WEIGHT_SPREAD**-2), BIAS_PENALTY)
    for _ in range(NEWTON_STEPS):
        probabilities = sigmoid(columns @ weights)
        gradient = columns.T @ (probabilities - labels) + penalty * (weights - prior)
        hessian = (columns.T * (probabilities * (1 - probabilities))) @ columns + np.diag(penalty)
        # A weight that would fall below its least is held there, and the others do without it.
        free = np.append((weights[:-1] > MIN_WEIGHT) | (gradient[:-1] < 0), True)
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        weights = weights - step / max(1, np.abs(step).max())
        weights[:-1] = np.maximum(weights[:-1], MIN_WEIGHT)
    return weights


def shifted(probabilities: Floats, logit_offset: float) -> Floats:
    return sigmoid(logit(probabilities) + logit_offset) if logit_offset else probabilities


def estimated_share(labels: LabelArray, validation: Floats, test: Floats) -> float | None:
    """The share of positives among the test rows, or None if it seems to be validation's.

    This is the EM method of Saerens, Latinne and Decaestecker (2002).
    """
    test = np.unique(test)  # a text that is repeated is no more evidence than one that is not
    if len(test) < MIN_TEST_ROWS:
        return None
    error = np.sqrt(
        validation.var() / len(validation) + max(test.var(), validation.var()) / len(test)
    )
    clear = abs(test.mean() - validation.mean()) > MIN_STANDARD_ERRORS * error
    if not clear or abs(logit(test.mean()) - logit(validation.mean())) < MIN_LOGIT_GAP:
        return None
    slope, bias = fit_weights(np.ones(1), logit(validation), labels)
    share = float(labels.mean())
    likelihood_ratios = np.exp(slope * logit(test) + bias - logit(share))
    for _ in range(EM_STEPS):
        odds = likelihood_ratios * share / (1 - share)
        # One imagined row of each class keeps the share off 0 and 1.
        before, share = share, float((np.sum(odds / (1 + odds)) + 1) / (len(test) + 2))
        if abs(share - before) < EM_TOLERANCE:
            break
    return share
