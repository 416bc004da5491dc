"""The network: word vectors, a bidirectional LSTM or GRU, masked max pooling and two heads."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from insincere.recipe import Network

Tensor = Any  # of whichever backend Keras runs on


def word_table(vectors: NDArray[np.float16], trainable: bool) -> layers.Embedding:
    dtype = "float32" if trainable else "float16"
    table = layers.Embedding(*vectors.shape, "zeros", trainable=trainable, dtype=dtype)
    table.build()
    table.embeddings.assign(vectors)
    return table


class Classifier(keras.Model):  # type: ignore[misc]
    """Reads a `Batch`; gives logits for the label and the sentiment.

    Both directions run forwards, one over each row reversed within its own length. Padding then
    always comes last, where it cannot reach a real word, and only the pooling needs the mask.
    That is quicker than a masked `Bidirectional`, and leaves cuDNN no mask to reject.
    """

    def __init__(
        self, network: Network, table: layers.Embedding, prior_logit: float, cudnn: bool
    ) -> None:
        super().__init__()
        self.table = table
        self.project = layers.Dense(network.projection) if network.projection else None
        self.drop_channels = layers.Dropout(network.input_dropout)
        cell = {"gru": layers.GRU, "lstm": layers.LSTM}[network.cell]
        # use_cudnn=True raises where "auto" would silently fall back.
        self.directions = [
            cell(network.width, return_sequences=True, use_cudnn=cudnn) for _ in range(2)
        ]
        self.hidden = layers.Dense(network.dense, "relu") if network.dense else None
        self.drop = layers.Dropout(network.dropout)
        priors = keras.initializers.Constant(prior_logit)
        self.label_head = layers.Dense(1, bias_initializer=priors, dtype="float32")
        self.sentiment_head = layers.Dense(1, dtype="float32")
        self.label_loss = keras.metrics.Mean()
        self.sentiment_loss = keras.metrics.Mean()
        self.build_layers(network)

    def build_layers(self, network: Network) -> None:
        if self.project:
            self.project.build((None, self.table.output_dim))
        for direction in self.directions:
            direction.build((None, None, network.projection or self.table.output_dim))
        if self.hidden:
            self.hidden.build((None, 2 * network.width))
        for head in (self.label_head, self.sentiment_head):
            head.build((None, network.dense or 2 * network.width))
        self.built = True

    def call(self, batch: tuple[Tensor, ...], training: bool = False) -> tuple[Tensor, Tensor]:
        words, forward, backward = batch
        vectors = ops.cast(self.table(words), self.compute_dtype)
        if self.project:
            vectors = self.project(vectors)  # once per distinct word, not once per use
        ones = ops.ones((ops.shape(forward)[0], 1, vectors.shape[-1]), self.compute_dtype)
        channels = self.drop_channels(ones, training=training)
        # States lie within (-1, 1), so this keeps padding from ever winning the maximum.
        penalty = ops.cast(ops.equal(forward, 0), self.compute_dtype)[:, :, None] * 2
        pooled = [
            ops.max(direction(ops.take(vectors, places, axis=0) * channels) - penalty, axis=1)
            for direction, places in zip(self.directions, (forward, backward), strict=True)
        ]
        features = ops.concatenate(pooled, axis=-1)
        if self.hidden:
            features = self.hidden(features)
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
        targets, aims = y
        labels, weights, sentiments, scored = ops.unstack(targets, num=4, axis=1)
        label_bce = mean_bce(labels, y_pred[0], weights)
        sentiment_bce = mean_bce(sentiments, y_pred[1], scored)
        label_loss = aims[0] * label_bce + aims[1] * soft_f1_loss(labels, y_pred[0], weights)
        self.label_loss.update_state(label_loss)
        self.sentiment_loss.update_state(sentiment_bce)
        return label_loss + aims[2] * sentiment_bce


def mean_bce(targets: Tensor, logits: Tensor, weights: Tensor) -> Tensor:
    losses = ops.binary_crossentropy(targets, logits, from_logits=True)
    return ops.mean(weights * losses)


def soft_f1_loss(labels: Tensor, logits: Tensor, weights: Tensor) -> Tensor:
    """The ones keep a gradient in a batch without positives."""
    flagged = weights * ops.sigmoid(logits)
    return 1 - (2 * ops.sum(flagged * labels) + 1) / (ops.sum(flagged + weights * labels) + 1)
