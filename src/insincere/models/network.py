"""The network: word vectors, an encoder that pools them into one, and an output for each target."""

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from insincere.models.dropout import Dropout
from insincere.models.encoders import ENCODERS
from insincere.models.losses import Sums, cross_entropies, soft_f1_loss
from insincere.models.projection import Projection
from insincere.models.recipe import ModelConfig
from insincere.models.tensors import ON_TENSORFLOW, Tensor, gather, take
from insincere.models.tuned_encoders import DistinctWordEncoder, Recurrent

MIN_SEQUENCE_LENGTH = 8  # batches are padded to this, so that a convolution has room


class WordVectors(layers.Embedding):  # type: ignore[misc]
    def call(self, words: Tensor) -> Tensor:
        vectors = take(self.embeddings, words)
        return vectors if self.trainable else ops.stop_gradient(vectors)


def embedding_layer(matrix: NDArray[np.float16], trainable: bool) -> layers.Embedding:
    dtype = "float32" if trainable else "float16"
    pending = [matrix]  # handed over once, so that the layer keeps no second copy

    def initial(shape: tuple[int, ...], dtype: str) -> Tensor:
        return ops.convert_to_tensor(pending.pop(), dtype)

    layer = WordVectors(*matrix.shape, initial, trainable=trainable, dtype=dtype)
    layer.build()
    return layer


class Classifier(keras.Model):  # type: ignore[misc]
    """Reads a `Batch`, and gives logits: a column for the label, and one for each other target."""

    def __init__(
        self, config: ModelConfig, embedding: layers.Embedding, statistics: int, prior_logit: float
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.project = Projection(config.projection, config.tuned_words)
        self.encoder = ENCODERS[config.cell](config)
        self.reads_distinct_words = isinstance(self.encoder, DistinctWordEncoder)
        self.hidden = relu_layer(config.dense)
        prior = keras.initializers.Constant(prior_logit)
        self.heads = [layers.Dense(1, bias_initializer=prior, dtype="float32")]
        self.heads += [layers.Dense(1, dtype="float32") for _ in config.settings.target_weights]
        self.loss_sums = Sums(len(self.heads))
        self.min_length = 1 if self.reads_distinct_words else MIN_SEQUENCE_LENGTH
        channels, features = self.build_layers(statistics)
        self.drop_vectors = Dropout(config.vector_dropout, embedding.output_dim)
        self.drop_channels = Dropout(config.input_dropout, channels)
        self.drop_features = Dropout(config.dropout, features)

    def build_layers(self, statistics: int) -> tuple[int, int]:
        """A layer makes its weights when first called. Returns what the encoder and heads read."""
        vectors, ranks = keras.Input((self.embedding.output_dim,)), keras.Input((), dtype="int32")
        width = self.project(vectors, ranks).shape[-1]
        if self.reads_distinct_words:
            indices = keras.Input((None,), dtype="int32")
            encoded = self.encoder(keras.Input((width,)), indices, indices)
        else:
            sequence = keras.Input((None, width), dtype=self.compute_dtype)
            encoded = self.encoder(sequence, keras.Input((None,), dtype="bool"))
        if len(encoded.shape) != 2 or encoded.shape[1] is None:
            raise ValueError(
                f"the encoder {type(self.encoder).__name__} must pool each row into one vector, "
                f"and gives the shape {encoded.shape}"
            )
        features = self.hidden(keras.Input((encoded.shape[1] + statistics,)))
        for head in self.heads:
            head(features)
        self.built = True
        return width, features.shape[-1]

    @property
    def dropouts(self) -> tuple[Dropout, Dropout, Dropout]:
        """A batch to train on ends with their masks: one for each word, and two for each row."""
        return self.drop_vectors, self.drop_channels, self.drop_features

    def call(self, batch: tuple[Tensor, ...], training: bool = False) -> Tensor:
        words, ranks, forward, backward, statistics, *masks = batch
        kept_numbers, kept_channels, kept_features = masks or [None] * 3
        # Up to the encoder, work is done once for each distinct word and not for each use.
        vectors = ops.cast(self.embedding(words), self.compute_dtype)
        vectors = self.project(self.drop_vectors(vectors, kept_numbers), ranks)
        channels = self.drop_channels.factors(kept_channels, self.compute_dtype)
        if self.reads_distinct_words:
            features = self.encoder(vectors, forward, backward, channels)
        else:
            mask = ops.not_equal(forward, 0)
            factors = ops.cast(mask, self.compute_dtype)[:, :, None]
            factors = factors if channels is None else factors * channels[:, None, :]
            features = self.encoder(gather(vectors, forward) * factors, mask)
        if statistics.shape[1]:
            features = ops.concatenate([features, statistics], axis=-1)
        features = ops.cast(self.drop_features(self.hidden(features), kept_features), "float32")
        return ops.concatenate([head(features) for head in self.heads], axis=1)

    def compute_loss(
        self,
        x: Tensor,
        y: Tensor,
        y_pred: Tensor,
        sample_weight: None = None,
        training: bool = True,
    ) -> Tensor:
        """`y` holds the targets and their shares, a column for each head, and `LossWeights`."""
        targets, shares, (bce, soft_f1, auxiliary) = y
        losses = cross_entropies(targets, shares, y_pred)
        if soft_f1:
            label = bce * losses[:, :1] + soft_f1 * soft_f1_loss(targets[:, 0], y_pred[:, 0])
            losses = ops.concatenate([label, losses[:, 1:]], axis=1)
        self.loss_sums.update_state(losses)
        total = ops.sum(losses * ops.array([[1 if soft_f1 else bce, *auxiliary]], "float32"))
        return sum((ops.cast(penalty, "float32") for penalty in self.losses), total)

    def run_on(self, on_cpu: bool, cudnn: bool) -> None:
        """Left to itself, Keras would fall back from cuDNN without a word."""
        if isinstance(self.encoder, Recurrent):
            self.encoder.packed = on_cpu and ON_TENSORFLOW
            for direction in self.encoder.directions:
                direction.use_cudnn = cudnn

    @property
    def own_weights(self) -> list[keras.Variable]:
        """All that a saved member needs beside the word vectors."""
        return [weight for weight in self.weights if weight is not self.embedding.embeddings]


def relu_layer(units: int) -> layers.Layer:
    return layers.Dense(units, "relu") if units else layers.Identity()
