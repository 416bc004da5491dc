import importlib

import keras
import numpy as np
import pytest

from insincere.batches import Batch
from insincere.engine import Engine
from insincere.model import soft_f1_loss, word_table
from insincere.recipe import Aims, ideal_size, recipe_for
from insincere.settings import PRESETS, resolve

VECTORS = np.random.default_rng(0).normal(size=(6, 8)).astype(np.float16)
FORWARD, BACKWARD = np.int32([[1, 2, 3], [4, 0, 0]]), np.int32([[3, 2, 1], [4, 0, 0]])
BATCH = Batch(np.arange(6, dtype=np.int32), FORWARD, BACKWARD)
TARGETS = np.float32([[1, 0.9, 1], [0, 0.2, 1]])


def engine_for(member=0, cudnn=False, **chosen):
    network = recipe_for(resolve(chosen), ideal_size(1_306_122), member).network
    engine = Engine(network, word_table(VECTORS, network.train_vectors), cudnn)
    engine.restart(seed=1, prior_logit=0.0)
    return engine


def operations(function):
    graph = function.graph.as_graph_def()
    bodies = [graph.node, *(inner.node_def for inner in graph.library.function)]
    return {node.op for body in bodies for node in body}


@pytest.fixture
def mixed_precision():
    keras.config.set_dtype_policy("mixed_float16")
    yield
    keras.config.set_dtype_policy("float32")


@pytest.mark.parametrize(("preset", "member"), [*((name, 0) for name in PRESETS), ("default", 1)])
def test_cudnn_is_in_both_graphs(preset, member, monkeypatch, mixed_precision):
    rnn = importlib.import_module("keras.src.backend.tensorflow.rnn")
    monkeypatch.setattr(rnn, "_is_gpu_available", lambda: True)
    engine = engine_for(member, cudnn=True, preset=preset)
    training, prediction = operations(engine.step_graph), operations(engine.logits_graph)
    assert {"CudnnRNNV3", "CudnnRNNBackpropV3"} <= training
    assert "CudnnRNNV3" in prediction
    assert not any("While" in name for name in training | prediction)
    assert isinstance(engine.optimizer, keras.optimizers.LossScaleOptimizer)


def test_cudnn_never_falls_back_silently():
    with pytest.raises(ValueError, match="cuDNN"):
        engine_for(cudnn=True)


def trained(engine, aims=Aims(1, 0, 1), steps=3):  # noqa: B008
    engine.restart_optimizer()
    for _ in range(steps):
        engine.step(BATCH, TARGETS, aims, rate=0.003)
    return engine.logits(BATCH)


@pytest.mark.parametrize(
    "chosen", [{"cell": "gru"}, {"cell": "lstm"}, {"cell": "bag"}, {"preset": "gru"}]
)
def test_extra_padding_changes_no_prediction(chosen):
    engine = engine_for(**chosen)
    tight = trained(engine)
    padded = Batch(BATCH.words, *(np.pad(places, [(0, 0), (0, 9)]) for places in BATCH[1:]))
    alone = Batch(BATCH.words, FORWARD[1:, :1], BACKWARD[1:, :1])
    assert np.allclose(engine.logits(padded), tight, atol=1e-5)
    assert np.allclose(engine.logits(alone), tight[1:], atol=1e-5)


def test_a_restarted_engine_keeps_no_trace_of_the_last_member():
    engine = engine_for()
    first = trained(engine)
    engine.restart(seed=2, prior_logit=0.0)
    assert not np.array_equal(trained(engine), first)
    engine.restart(seed=1, prior_logit=0.0)
    assert np.array_equal(trained(engine), first)


@pytest.mark.parametrize("cell", ["gru", "bag"])
def test_mixed_precision_learns(mixed_precision, cell):
    positive, negative = trained(engine_for(cell=cell, width=16, projection=16), steps=80)
    assert positive > 0.5 > -0.5 > negative


@pytest.mark.parametrize("trainable", [False, True])
def test_vectors_move_only_when_asked(trainable):
    engine = engine_for(preset="lstm", train_vectors=trainable)
    trained(engine)
    assert np.array_equal(engine.model.table.get_weights()[0], VECTORS) != trainable


def test_soft_f1_still_teaches_in_a_batch_without_positives():
    zeros, ones = np.zeros(4, np.float32), np.ones(4, np.float32)
    assert soft_f1_loss(zeros, -ones) < soft_f1_loss(zeros, ones)
