import importlib

import numpy as np
import pyarrow as pa
import pytest

from insincere.features.tokens import tokenize
from insincere.models.recipe import FULL, LossWeights, phases_for, recipe_for
from insincere.presets import PRESETS
from insincere.settings import resolve
from insincere.training.batches import Batcher
from insincere.training.devices import Device
from timeguard import Guard

from .placement import reads_from_gpu, without_gpu_kernel

pytestmark = pytest.mark.slow
TEXTS = pa.array(["a b c", "d", "a b c d e f g h i j k l"])
VECTORS = np.random.default_rng(0).normal(size=(14, 8)).astype(np.float16)
ROWS = np.arange(2)
TARGETS = np.float32([[1, 0.9], [0, np.nan]])
WEIGHTS = LossWeights(1, 0, (0.1,))
NARROW = {"width": 16, "projection": 16}


@pytest.fixture(scope="module")
def keras():
    return importlib.import_module("keras")


def engine_for(cell=None, cudnn=False, **chosen):
    from insincere.models.network import embedding_layer
    from insincere.training.engine import Engine

    settings = resolve(chosen)
    config = recipe_for(settings, FULL, cell or settings.cell or "gru").model
    batcher = Batcher(tokenize(TEXTS, settings), np.empty((3, 0), np.float32))
    # Keras's own layers run wherever there is a GPU or half precision.
    is_half = importlib.import_module("keras").config.dtype_policy().compute_dtype == "float16"
    device = Device(gpu="0" if cudnn or is_half else None, cudnn=cudnn)
    engine = Engine(config, embedding_layer(VECTORS, config.train_vectors), batcher, device)
    engine.restart(seed=1, prior_logit=0.0)
    return engine


def nodes(function):
    graph = function.graph.as_graph_def()
    return [*graph.node, *(node for inner in graph.library.function for node in inner.node_def)]


@pytest.fixture
def mixed_precision(keras):
    keras.config.set_dtype_policy("mixed_float16")
    yield
    keras.config.set_dtype_policy("float32")


@pytest.fixture
def pretended_gpu(monkeypatch, mixed_precision):
    rnn = importlib.import_module("keras.src.backend.tensorflow.rnn")
    monkeypatch.setattr(rnn, "_is_gpu_available", lambda: True)


@pytest.mark.parametrize(
    ("preset", "cell"), [*((name, None) for name in PRESETS), ("default", "lstm")]
)
def test_cudnn_is_in_both_graphs(preset, cell, pretended_gpu):
    engine = engine_for(cell, cudnn=True, preset=preset)
    step = engine.step_graph(phases_for(engine.config.settings, FULL)[-1].loss_weights)
    training, prediction = ({n.op for n in nodes(g)} for g in (step, engine.logits_graph))
    assert {"CudnnRNNV3", "CudnnRNNBackpropV3"} <= training
    assert "CudnnRNNV3" in prediction
    assert not any("While" in name for name in training | prediction)


@pytest.fixture
def gpu_kernels_known():
    import tensorflow as tf

    if not tf.test.is_built_with_cuda():
        pytest.skip("this build of TensorFlow lists no GPU kernels")


@pytest.mark.parametrize("cell", FULL.cells)
def test_a_full_size_step_is_a_small_graph(cell, pretended_gpu):
    assert len(nodes(engine_for(cell, cudnn=True).step_graph(WEIGHTS))) <= 760


@pytest.mark.parametrize(
    ("cell", "chosen"),
    [
        *((cell, {}) for cell in ("gru", "lstm", "bag", "cnn", "attention")),
        ("gru", {"loss": "bce+soft-f1", "input_dropout": 0.1, "train_vectors": True}),
    ],
)
def test_a_step_stays_on_the_gpu(cell, chosen, pretended_gpu, gpu_kernels_known):
    engine = engine_for(cell, cudnn=True, **chosen)
    values = FULL.under(engine.config.settings)
    step = engine.step_graph(phases_for(engine.config.settings, values)[-1].loss_weights)
    for function in (step, engine.logits_graph):
        assert not function.graph.as_graph_def().library.function  # these could hide a read
        assert without_gpu_kernel(function.graph) == set()
        assert reads_from_gpu(function.graph) == set()


def test_those_checks_see_a_read_and_a_missing_kernel(keras, gpu_kernels_known):
    import tensorflow as tf

    def graph_of(function):
        return tf.function(function).get_concrete_function(tf.TensorSpec((None, 4))).graph

    dropout = keras.layers.Dropout(0.5)
    assert reads_from_gpu(graph_of(lambda x: dropout(x, training=True)))
    assert reads_from_gpu(graph_of(lambda x: tf.cond(x[0, 0] > 0, lambda: x, lambda: -x)))
    assert without_gpu_kernel(graph_of(tf.strings.as_string)) == {"AsString"}


@pytest.mark.parametrize("cell", ["gru", "bag", "cnn"])
def test_a_words_gradient_is_summed_in_float32(cell, pretended_gpu):
    import tensorflow as tf

    step = engine_for(cell, cudnn=True).step_graph(WEIGHTS)
    sums = [node for node in nodes(step) if "SegmentSum" in node.op]
    assert {tf.as_dtype(node.attr["T"].type) for node in sums} == {tf.float32}


def test_five_thousand_uses_of_a_word_all_count():
    import tensorflow as tf

    from insincere.models.tensors import gather

    vectors = tf.ones((2, 1), tf.float16)
    with tf.GradientTape() as tape:
        tape.watch(vectors)
        uses = gather(vectors * 1, tf.zeros(5000, tf.int32))
    assert tf.convert_to_tensor(tape.gradient(uses, vectors))[0, 0] == 5000


def test_cudnn_never_falls_back_silently():
    with pytest.raises(ValueError, match="cuDNN"):
        engine_for(cudnn=True)


def trained(engine, steps=3):
    heads = len(engine.model.heads)
    engine.restart_optimizer()
    for _ in range(steps):
        engine.step(ROWS, TARGETS[:, :heads], LossWeights(1, 0, (1,) * (heads - 1)), rate=0.003)
    return engine.logits(ROWS, Guard())


@pytest.mark.parametrize("cell", ["gru", "lstm", "bag", "cnn", "attention"])
def test_every_encoder_learns_in_mixed_precision_and_ignores_padding(mixed_precision, cell):
    engine = engine_for(cell, **NARROW)
    positive, negative = together = trained(engine, steps=80)
    assert positive > 0.5 > -0.5 > negative
    assert np.allclose(engine.logits(np.arange(3), Guard())[:2], together, atol=0.01)
    assert np.allclose(engine.logits(ROWS[1:], Guard()), negative, atol=0.01)


def test_an_ordinary_keras_layer_is_built_and_trained(keras, monkeypatch):
    from insincere.models.encoders import ENCODERS

    class Plain(keras.Layer):
        def __init__(self, config):
            super().__init__()
            self.convolve = keras.layers.Conv1D(config.width, 5, kernel_regularizer="l2")
            self.normalize = keras.layers.BatchNormalization()
            self.recur = keras.layers.Bidirectional(keras.layers.GRU(4))

        def call(self, sequence, mask):
            pooled = keras.ops.max(self.normalize(self.convolve(sequence)), axis=1)
            return keras.ops.concatenate([pooled, self.recur(sequence, mask=mask)], axis=-1)

    monkeypatch.setitem(ENCODERS, "plain", Plain)
    engine = engine_for("plain", **NARROW)
    positive, negative = trained(engine, steps=40)
    assert positive > negative
    # Its pooling ignores the mask, and yet a longer row beside these changes neither score.
    assert np.allclose(engine.logits(np.arange(3), Guard())[:2], [positive, negative], atol=1e-5)
    assert engine.model.encoder.normalize.moving_mean.numpy().any()


def test_a_restarted_engine_keeps_no_trace_of_the_last_member_and_keeps_its_graphs(monkeypatch):
    from tensorflow.python.eager import context

    engine, cleared = engine_for(**NARROW), []
    first = trained(engine)
    monkeypatch.setattr(context.Context, "_clear_caches", cleared.append)
    engine.restart(seed=2, prior_logit=0.0)
    assert not np.array_equal(trained(engine), first)
    engine.restart(seed=1, prior_logit=0.0)
    assert np.array_equal(trained(engine), first)
    assert cleared == []


@pytest.mark.parametrize("trainable", [False, True])
def test_vectors_move_only_when_asked(trainable):
    engine = engine_for("bag", train_vectors=trainable, **NARROW)
    trained(engine)
    assert np.array_equal(engine.model.embedding.get_weights()[0], VECTORS) != trainable


def test_only_the_commonest_words_learn_offsets(mixed_precision):
    engine = engine_for("bag", tuned_words=5, **NARROW)
    trained(engine, steps=20)
    moved = engine.model.project.offsets.numpy().any(axis=1)
    assert moved.tolist() == [True, False, True, True, True]  # rarer words share the first


def test_soft_f1_still_teaches_in_a_batch_without_positives():
    from insincere.models.losses import soft_f1_loss

    zeros, ones = np.zeros(4, np.float32), np.ones(4, np.float32)
    assert soft_f1_loss(zeros, -ones) < soft_f1_loss(zeros, ones)


@pytest.mark.parametrize("loss_scale", [None, 256.0])
def test_the_fused_optimizer_takes_the_steps_of_keras_adam(keras, loss_scale):
    from insincere.training.optimizer import FusedAdam

    random = np.random.default_rng(0)
    start, gradients = random.normal(size=(3, 4)), np.float32(random.normal(size=(5, 2, 3, 4)))
    reference = keras.optimizers.Adam(weight_decay=0.3)
    reference.exclude_from_weight_decay(var_names=["bias"])
    results = []
    for optimizer, scale in ((reference, 1), (FusedAdam(0.3, loss_scale), loss_scale or 1)):
        variables = [keras.Variable(start, dtype="float32", name=one) for one in ("kernel", "bias")]
        optimizer.build(variables)
        optimizer.learning_rate = 0.05
        for step in gradients:
            optimizer.apply(list(map(keras.ops.convert_to_tensor, step * scale)), variables)
        results.append([variable.numpy() for variable in variables])
    np.testing.assert_allclose(*results, atol=1e-5)


def test_a_gradient_that_overflows_in_half_precision_spoils_no_weight(keras):
    from insincere.training.optimizer import FusedAdam

    optimizer, variable = FusedAdam(0, 256.0), keras.Variable(np.ones(3, np.float32))
    optimizer.build([variable])
    optimizer.learning_rate = 0.5
    optimizer.apply([keras.ops.array([np.inf, np.nan, -np.inf])], [variable])
    with pytest.raises(FloatingPointError):
        optimizer.require_gradients()
    optimizer.apply([keras.ops.array([np.inf, np.nan, 1.0])], [variable])
    optimizer.require_gradients()
    assert variable.numpy()[:2].tolist() == [1, 1]
    assert variable.numpy()[2] < 0.9


@pytest.mark.parametrize("rate", [0.1, 0.4, 0.95])
def test_dropout_drops_its_share_and_keeps_the_mean(keras, rate):
    from insincere.models.dropout import Dropout

    dropout = Dropout(rate, width=101)
    kept = dropout.draw(2001, np.random.default_rng(0))
    dropped = dropout(keras.ops.ones(kept.shape), kept).numpy()
    assert np.mean(dropped == 0) == pytest.approx(rate, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.03)


def test_a_missing_target_adds_no_loss(keras):
    from insincere.models.losses import cross_entropies, with_shares

    logits = np.float32([[2, -1], [-3, 50]])
    expected = np.nan_to_num(keras.ops.binary_crossentropy(TARGETS, logits, from_logits=True))
    [losses] = cross_entropies(*with_shares(TARGETS), logits)
    np.testing.assert_allclose(losses, expected.mean(axis=0), 1e-5)
