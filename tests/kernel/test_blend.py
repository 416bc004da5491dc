from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from insincere.data.split import make_split
from insincere.models.recipe import SMALL, recipe_for
from insincere.prediction.blend import blend, gains_from
from insincere.prediction.metrics import log_loss, logit, sigmoid
from insincere.settings import Settings, resolve

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.normal(-4, 2.5, 40_000)
LABELS = (RANDOM.random(len(TRUTH)) < sigmoid(TRUTH)).astype(np.int8)
SPLIT = make_split(LABELS[:20_000], np.arange(20_000), np.arange(20_000, 40_000), 0.5, seed=0)
VALIDATION = LABELS[SPLIT.validation]


def noisy(noise, shift=0.0):
    return SPLIT.scores(TRUTH + RANDOM.normal(shift, noise, len(TRUTH)))


def member(index, scores, validated=True, cell="gru"):
    job = SimpleNamespace(
        index=index, validated=validated, recipe=recipe_for(Settings(), SMALL, cell)
    )
    return SimpleNamespace(job=job, scores=scores, share_trained=1.0)


def test_the_order_of_finishing_changes_nothing():
    linear, members = noisy(1), [member(n, noisy(1), cell=["gru", "bag"][n % 2]) for n in range(5)]
    one, other = (
        blend(linear, group, VALIDATION, Settings()) for group in (members, members[::-1])
    )
    assert np.array_equal(one.scores.test, other.scores.test)


def test_weights_follow_the_validation_rows():
    good, bad = noisy(0.1), noisy(4)
    assert blend(good, [member(0, bad)], VALIDATION, Settings()).weights.linear_share > 0.8
    assert blend(bad, [member(0, good)], VALIDATION, Settings()).weights.linear_share < 0.2


def test_shifted_logits_come_out_calibrated():
    result = blend(noisy(1, shift=2), [], VALIDATION, Settings())
    assert result.scores.test.mean() == pytest.approx(LABELS[SPLIT.test].mean(), rel=0.1)


def test_a_preset_submits_its_networks_alone():
    network = noisy(1)
    result = blend(noisy(0), [member(0, network)], VALIDATION, resolve({"preset": "gru"}))
    assert np.allclose(result.scores.test, sigmoid(network.test))


def test_a_barely_started_network_does_not_replace_the_linear_model():
    (stub := member(0, noisy(9))).share_trained = 0.01
    assert blend(noisy(1), [stub], VALIDATION, resolve({"preset": "gru"})).members == []


def test_a_member_that_saw_the_validation_rows_has_no_say_on_them():
    validated = member(0, noisy(1))
    unvalidated = member(1, replace(noisy(1), validation=None, train_sample=None), validated=False)
    alone, both = (
        blend(None, group, VALIDATION, Settings())
        for group in ([validated], [validated, unvalidated])
    )
    assert np.array_equal(alone.scores.validation, both.scores.validation)
    assert not np.array_equal(alone.scores.test, both.scores.test)
    assert blend(None, [unvalidated], VALIDATION, Settings()) is None


def test_an_encoder_that_adds_nothing_gets_no_say_however_many_members_it_has():
    members = [member(0, noisy(0.5)), *(member(n, noisy(6), cell="bag") for n in range(1, 4))]
    weights = blend(noisy(2), members, VALIDATION, Settings()).encoder_weights
    assert weights["bag"] < 0.1 * weights["gru"]


def test_an_encoder_that_misleads_is_held_at_zero_and_the_others_stay_calibrated():
    backwards = SPLIT.scores(-TRUTH + RANDOM.normal(0, 0.3, len(TRUTH)))
    linear, good = noisy(2), member(0, noisy(2))
    alone, both = (
        blend(linear, group, VALIDATION, Settings())
        for group in ([good], [good, member(1, backwards, cell="cnn")])
    )
    assert 0 < both.encoder_weights["cnn"] < 0.01
    assert np.allclose(both.scores.test, alone.scores.test, atol=0.02)


def test_an_encoder_that_was_never_validated_gets_the_mean_weight():
    members = [member(0, noisy(1)), member(1, noisy(1), validated=False, cell="cnn")]
    linear = noisy(1)
    alone, both = (blend(linear, group, VALIDATION, Settings()) for group in (members[:1], members))
    assert both.weights.members == pytest.approx([alone.weights.members[0] / 2] * 2)


def test_the_forecast_gain_of_more_members_comes_true():
    linear, members = noisy(3), [member(n, noisy(0.6)) for n in range(24)]
    trial, whole = (blend(linear, members[:count], VALIDATION, Settings()) for count in (2, 24))
    gains = gains_from(trial, VALIDATION)
    first, last = (log_loss(LABELS[SPLIT.test], logit(one.scores.test)) for one in (trial, whole))
    forecast = sum(gains.of_next("gru", count) for count in range(2, 24))
    # It is on the low side, as the blend also comes to trust a larger ensemble more.
    assert 0.6 < forecast / (1 - last / first) < 1.2


def test_an_unvalidated_encoder_that_was_cut_short_counts_for_little():
    (short := member(1, noisy(5), validated=False, cell="cnn")).share_trained = 0.06
    weights = blend(noisy(1), [member(0, noisy(1)), short], VALIDATION, Settings()).encoder_weights
    assert weights["cnn"] == pytest.approx(0.06 * weights["gru"])


def test_two_encoders_with_a_member_each_are_enough_to_forecast_gains():
    members = [member(0, noisy(1)), member(1, noisy(1), cell="bag")]
    one, two = (
        gains_from(blend(noisy(1), group, VALIDATION, Settings()), VALIDATION)
        for group in (members[:1], members)
    )
    assert one.noise is None
    assert two.noise > 0
