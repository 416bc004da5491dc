from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from insincere.ensemble import blend
from insincere.metrics import f1, sigmoid
from insincere.recipe import SMALL, recipe_for
from insincere.settings import Settings, resolve
from insincere.split import Scores, make_split
from insincere.submission import prediction_files, replace_files
from insincere.threshold import best_cut

tied_or_close = st.sampled_from([0.0, 0.3, np.nextafter(0.3, 1), 1.0]) | st.floats(0, 1)


@given(st.lists(st.tuples(st.integers(0, 1), tied_or_close), min_size=1, max_size=12))
def test_the_cut_is_as_good_as_brute_force(rows):
    labels, scores = map(np.array, zip(*rows, strict=True))
    best = max(f1_score(labels, scores >= cut, zero_division=0) for cut in set(scores))
    cut, claimed = best_cut(labels, scores)
    assert claimed == pytest.approx(best) == f1(labels, scores >= cut)


RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.normal(-4, 2.5, 40_000)
LABELS = (RANDOM.random(len(TRUTH)) < sigmoid(TRUTH)).astype(np.int8)
SPLIT = make_split(LABELS, np.arange(20_000), np.arange(20_000, 40_000), 0.5, seed=0)
HELD = LABELS[SPLIT.held]


def noisy(noise, shift=0.0):
    return SPLIT.scores(TRUTH + RANDOM.normal(shift, noise, len(TRUTH)))


def member(index, scores, watched=True):
    order = SimpleNamespace(
        index=index, watched=watched, recipe=recipe_for(Settings(), SMALL, index)
    )
    return SimpleNamespace(order=order, scores=scores, share_trained=1.0)


def test_the_split_is_stratified_and_disjoint():
    assert sorted([*SPLIT.fit, *SPLIT.held]) == list(range(20_000))
    assert set(SPLIT.seen) <= set(SPLIT.fit)
    assert abs(HELD.sum() - LABELS[SPLIT.fit].sum()) <= 1


def test_the_order_of_finishing_changes_nothing():
    linear, members = noisy(1), [member(n, noisy(1)) for n in range(5)]
    one, other = (blend(linear, group, HELD, Settings()) for group in (members, members[::-1]))
    assert np.array_equal(one.scores.test, other.scores.test)
    assert one.threshold == other.threshold


def test_weights_follow_the_held_out_rows():
    good, bad = noisy(0.1), noisy(4)
    assert blend(good, [member(0, bad)], HELD, Settings()).linear_weight > 0.8
    assert blend(bad, [member(0, good)], HELD, Settings()).linear_weight < 0.2


def test_the_expected_cut_is_near_the_best_even_for_shifted_scores():
    result, truth = blend(noisy(1, shift=2), [], HELD, Settings()), LABELS[SPLIT.test]
    reached = f1(truth, result.scores.test >= result.threshold)
    assert reached > best_cut(truth, result.scores.test)[1] - 0.01


def test_a_preset_submits_its_networks_alone_at_their_exact_cut():
    network = noisy(1)
    result = blend(noisy(0), [member(0, network)], HELD, resolve({"preset": "gru"}))
    assert np.allclose(result.scores.test, sigmoid(network.test))
    assert result.holdout_f1 == pytest.approx(best_cut(HELD, network.held)[1])


def test_a_barely_started_network_does_not_replace_the_stand_by():
    (stub := member(0, noisy(9))).share_trained = 0.01
    assert blend(noisy(1), [stub], HELD, resolve({"preset": "gru"})).members == 0


def test_a_member_that_saw_the_held_out_rows_has_no_say_on_them():
    watched = member(0, noisy(1))
    unwatched = member(1, Scores(np.empty(0), np.empty(0), noisy(1).test), watched=False)
    alone, both = (
        blend(None, group, HELD, Settings()) for group in ([watched], [watched, unwatched])
    )
    assert np.array_equal(alone.scores.held, both.scores.held)
    assert not np.array_equal(alone.scores.test, both.scores.test)
    assert blend(None, [unwatched], HELD, Settings()) is None


def test_scores_that_are_not_numbers_are_never_written():
    broken = SimpleNamespace(scores=SimpleNamespace(test=np.array([0.1, np.nan])), threshold=0.5)
    with pytest.raises(ValueError, match="finite"):
        prediction_files(["a", "b"], broken, Settings())


def test_one_failed_write_replaces_no_file(tmp_path):
    replace_files(tmp_path, {"a": "old"})
    with pytest.raises(FileNotFoundError):
        replace_files(tmp_path, {"a": "new", "no/where": "new"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]
