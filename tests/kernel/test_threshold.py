import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as oracle

from insincere.prediction.decision import decide
from insincere.prediction.metrics import auc, average_precision, f1, logit, sigmoid
from insincere.prediction.threshold import best_threshold

tied_or_close = st.sampled_from([0.0, 0.3, np.nextafter(0.3, 1), 1.0]) | st.floats(0, 1)
labelled = st.lists(st.tuples(st.integers(0, 1), tied_or_close), min_size=1, max_size=12)
FIGURES = {"f1": f1, "accuracy": lambda labels, flagged: np.mean(labels == flagged)}


@given(labelled, st.sampled_from(list(FIGURES)))
def test_the_threshold_is_as_good_as_brute_force(rows, metric):
    labels, scores = map(np.array, zip(*rows, strict=True))
    best = max(FIGURES[metric](labels, scores >= one) for one in {*scores, 2})
    threshold, claimed = best_threshold(labels, scores, metric)
    assert claimed == pytest.approx(best) == FIGURES[metric](labels, scores >= threshold)


@settings(max_examples=30)
@given(labelled)
def test_the_figures_are_scikit_learns(rows):
    labels, scores = map(np.array, zip(*rows, (0, 0.3), (1, 0.5), strict=True))
    assert auc(labels, scores) == pytest.approx(oracle.roc_auc_score(labels, scores))
    precision = oracle.average_precision_score(labels, scores)
    assert average_precision(labels, scores) == pytest.approx(precision)
    assert f1(labels, scores > 0.2) == pytest.approx(oracle.f1_score(labels, scores > 0.2))


def drawn(rows, share, random, trained_share=None):
    """Labels, and the probabilities of a model that is calibrated for `trained_share`."""
    labels = (np.arange(rows) < share * rows).astype(np.int8)
    evidence = random.normal(2.4 * labels - 1.2) * 2.4
    return labels, sigmoid(evidence + logit(trained_share or share))


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("trained", "tested"), [(0.36, 0.06), (0.06, 0.4), (0.5, 0.02)])
def test_another_share_of_positives_in_the_test_costs_little(exact, trained, tested):
    random = np.random.default_rng(0)
    labels, validation = drawn(5000, trained, random)
    truth, test = drawn(20_000, tested, random, trained)
    decision = decide(labels, validation, test, "f1", exact)
    assert decision.test_share == pytest.approx(tested, rel=0.2)
    reached = f1(truth, decision.test_scores >= decision.threshold)
    assert reached > best_threshold(truth, test)[1] - 0.02
    assert decision.figures["f1"] > best_threshold(labels, validation)[1] - 0.03


@pytest.mark.parametrize(("validation_rows", "test_rows"), [(3000, 9000), (100, 9000), (3000, 3)])
def test_an_equal_share_is_left_alone(validation_rows, test_rows):
    random = np.random.default_rng(0)
    for _ in range(30):
        test = random.permutation(drawn(9000, 0.06, random)[1])[:test_rows]
        decision = decide(*drawn(validation_rows, 0.06, random), test, "f1", exact=False)
        assert decision.test_share is None
        assert decision.test_scores is test


def test_one_text_repeated_is_no_evidence_of_another_share():
    validation = drawn(3000, 0.06, np.random.default_rng(0))
    assert decide(*validation, np.full(500, 0.2), "f1", exact=False).test_share is None


def test_the_exact_thresholds_figure_does_not_flatter_a_small_set():
    random, claimed, hindsight, real = np.random.default_rng(0), [], [], []
    truth, test = drawn(4000, 0.08, random)
    for _ in range(150):
        labels, validation = drawn(100, 0.08, random)
        decision = decide(labels, validation, test, "f1", exact=True)
        claimed.append(decision.figures["f1"])
        hindsight.append(best_threshold(labels, validation)[1])
        real.append(f1(truth, decision.test_scores >= decision.threshold))
    assert np.mean(hindsight) > np.mean(real) + 0.06
    assert np.mean(claimed) == pytest.approx(np.mean(real), abs=0.03)
