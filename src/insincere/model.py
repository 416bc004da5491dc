"""The network: word vectors, an encoder that pools them into one, and two heads."""

from functools import partial
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from insincere.recipe import Network

Tensor = Any  # of whichever backend Keras runs on


def word_table(vectors: NDArray[np.float16], trainable: bool) -> layers.Embedding:
    dtype = "float32" if trainable else "float16"
    pending = [vectors]  # handed over once, so that the layer keeps no second copy

    def initial(shape: tuple[int, ...], dtype: str) -> Tensor:
        return ops.convert_to_tensor(pending.pop(), dtype)

    return built(layers.Embedding(*vectors.shape, initial, trainable=trainable, dtype=dtype))


class Recurrent(layers.Layer):  # type: ignore[misc]
    """A bidirectional LSTM or GRU with masked max pooling.

    Both directions run forwards, one over each row reversed within its own length. Padding then
    always comes last, where it cannot reach a real word, and only the pooling needs the mask.
    That is quicker than a masked `Bidirectional`, and leaves cuDNN no mask to reject.
    """

    def __init__(self, network: Network, inputs: int, cudnn: bool) -> None:
        super().__init__()
        cell = {"gru": layers.GRU, "lstm": layers.LSTM}[network.cell]
        # use_cudnn=True raises where "auto" would silently fall back.
        self.directions = [
            built(cell(network.width, return_sequences=True, use_cudnn=cudnn), None, inputs)
            for _ in range(2)
        ]
        self.drop_channels = layers.Dropout(network.input_dropout)
        self.outputs = 2 * network.width

    def call(self, vectors: Tensor, forward: Tensor, backward: Tensor, training: bool) -> Tensor:
        ones = ops.ones((ops.shape(forward)[0], 1, vectors.shape[-1]), self.compute_dtype)
        channels = self.drop_channels(ones, training=training)
        # States lie within (-1, 1), so this keeps padding from ever winning the maximum.
        penalty = ops.cast(ops.equal(forward, 0), self.compute_dtype)[:, :, None] * 2
        pooled = [
            ops.max(direction(spread(vectors, places) * channels) - penalty, axis=1)
            for direction, places in zip(self.directions, (forward, backward), strict=True)
        ]
        return ops.concatenate(pooled, axis=-1)


class Bag(layers.Layer):  # type: ignore[misc]
    """The maximum and mean over a row's words. On few rows it rivals recurrence and errs apart."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.outputs = 2 * inputs

    def call(self, vectors: Tensor, forward: Tensor, backward: Tensor, training: bool) -> Tensor:
        real = ops.cast(ops.not_equal(forward, 0), self.compute_dtype)
        shares = (real / ops.sum(real, axis=1, keepdims=True))[:, :, None]
        # Padding repeats the first word, which changes no maximum.
        words = spread(vectors, ops.where(forward > 0, forward, forward[:, :1]))
        return ops.concatenate([ops.max(words, axis=1), ops.sum(words * shares, axis=1)], axis=-1)


class Classifier(keras.Model):  # type: ignore[misc]
    """Reads a `Batch`; gives logits for the label and the sentiment."""

    def __init__(
        self, network: Network, table: layers.Embedding, prior_logit: float, cudnn: bool
    ) -> None:
        super().__init__()
        self.table = table
        self.drop_vectors = layers.Dropout(network.vector_dropout)
        self.project = relu_layer(table.output_dim, network.projection)
        width = network.projection or table.output_dim
        self.encode = Bag(width) if network.cell == "bag" else Recurrent(network, width, cudnn)
        self.hidden = relu_layer(self.encode.outputs, network.dense)
        self.drop = layers.Dropout(network.dropout)
        width, prior = (
            network.dense or self.encode.outputs,
            keras.initializers.Constant(prior_logit),
        )
        self.label_head = built(layers.Dense(1, bias_initializer=prior, dtype="float32"), width)
        self.sentiment_head = built(layers.Dense(1, dtype="float32"), width)
        self.label_loss = keras.metrics.Mean()
        self.sentiment_loss = keras.metrics.Mean()
        self.built = self.encode.built = True

    def call(self, batch: tuple[Tensor, ...], training: bool = False) -> tuple[Tensor, Tensor]:
        words, forward, backward = batch
        # Up to the encoder, work is done once per distinct word and not once per use.
        vectors = ops.cast(self.table(words), self.compute_dtype)
        vectors = self.project(self.drop_vectors(vectors, training=training))
        features = self.hidden(self.encode(vectors, forward, backward, training=training))
        features = self.drop(features, training=training)
        return self.label_head(features)[:, 0], self.sentiment_head(features)[:, 0]

    def compute_loss(
        self,
        x: Tensor,
        y: Tensor,
        y_pred: Tensor,
        sample_weight: None = None,
        training: bool = True,
    ) -> Tensor:
        (targets, aims), (label_logits, sentiment_logits) = y, y_pred
        labels, sentiments, scored = ops.unstack(targets, num=3, axis=1)
        bce = partial(ops.binary_crossentropy, from_logits=True)
        label_loss = aims[0] * ops.mean(bce(labels, label_logits))
        label_loss += aims[1] * soft_f1_loss(labels, label_logits)
        sentiment_loss = ops.mean(scored * bce(sentiments, sentiment_logits))
        self.label_loss.update_state(label_loss)
        self.sentiment_loss.update_state(sentiment_loss)
        return label_loss + aims[2] * sentiment_loss


def spread(vectors: Tensor, places: Tensor) -> Tensor:
    """In float32, because a common word's gradient is the sum of hundreds of uses."""
    return ops.cast(ops.take(ops.cast(vectors, "float32"), places, axis=0), vectors.dtype)


def soft_f1_loss(labels: Tensor, logits: Tensor) -> Tensor:
    """The ones keep a gradient in a batch without positives."""
    flagged = ops.sigmoid(logits)
    return 1 - (2 * ops.sum(flagged * labels) + 1) / (ops.sum(flagged + labels) + 1)


def relu_layer(inputs: int, units: int) -> layers.Layer:
    return built(layers.Dense(units, "relu") if units else layers.Identity(), inputs)


def built(layer: layers.Layer, *row_shape: int | None) -> layers.Layer:
    layer.build((None, *row_shape))
    return layer
