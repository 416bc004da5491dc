"""The CPU's own RNN, with Keras's layers as the oracle."""

import numpy as np
import pytest

from insincere.models.recipe import SMALL, recipe_for
from insincere.settings import resolve

pytestmark = pytest.mark.slow
WORDS, FEATURES, WIDTH = 9, 5, 7


def random_encoder(cell, random, scale):
    from insincere.models.tuned_encoders import Recurrent

    encoder = Recurrent(recipe_for(resolve({"width": WIDTH}), SMALL, cell).model)
    encoder.build((None, FEATURES))
    encoder.set_weights([random.normal(0, scale, weight.shape) for weight in encoder.weights])
    return encoder


def random_indices(random, rows):
    lengths = np.append(random.integers(1, 7, rows - 1), 5)
    real = np.arange(8) < lengths[:, None]  # the last steps are padding in every row
    forward = (random.integers(1, WORDS, real.shape) * real).astype(np.int32)
    return forward, np.take_along_axis(forward, lengths[:, None] - 1 - np.arange(8), 1) * real


def outputs_and_gradients(encoder, way, vectors, indices, channels, slopes):
    import tensorflow as tf

    def run(vectors):
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            pooled = encoder(vectors, *indices, channels)
            total = tf.reduce_sum(pooled * slopes)
        return [
            pooled,
            *map(tf.convert_to_tensor, tape.gradient(total, [vectors, *encoder.weights])),
        ]

    encoder.packed = way != "keras"
    run = tf.function(run, autograph=False) if way == "packed, traced" else run
    return [one.numpy() for one in run(tf.constant(vectors))]


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("drops_channels", [False, True])
@pytest.mark.parametrize("rows", [1, 3, 20])
def test_outputs_and_gradients_are_those_of_keras(cell, drops_channels, rows):
    random = np.random.default_rng(rows)
    encoder, indices = random_encoder(cell, random, 0.5), random_indices(random, rows)
    vectors = random.normal(size=(WORDS, FEATURES)).astype(np.float32)
    channels = np.float32(random.random((rows, FEATURES)) > 0.3) if drops_channels else None
    slopes = random.normal(size=(rows, 2 * WIDTH)).astype(np.float32)
    results = [
        outputs_and_gradients(encoder, way, vectors, indices, channels, slopes)
        for way in ("keras", "packed", "packed, traced")
    ]
    for expected, *ours in zip(*results, strict=True):
        assert expected.any()
        np.testing.assert_allclose(ours, [expected] * 2, atol=2e-5)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_saturated_gates_stay_finite(cell):
    random = np.random.default_rng(0)
    encoder, indices = random_encoder(cell, random, 1), random_indices(random, 4)
    vectors = random.normal(0, 1e4, (WORDS, FEATURES)).astype(np.float32)
    ours, theirs = (
        outputs_and_gradients(encoder, way, vectors, indices, None, np.float32(1))
        for way in ("packed", "keras")
    )
    assert all(np.isfinite(one).all() for one in ours)
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-4)
