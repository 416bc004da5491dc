"""The default recipe's encoders. For speed they read each distinct word of a batch only once."""

from keras import layers, ops

from insincere.models.cells import CELLS
from insincere.models.packed_rnn import pooled_states
from insincere.models.recipe import ModelConfig
from insincere.models.tensors import NEVER_CHOSEN, Tensor, gather, max_over_words, sum_over_words


class DistinctWordEncoder(layers.Layer):  # type: ignore[misc]
    """Called on the vectors of a batch's distinct words, and each row's indices into them.

    `channels` are the factors of spatial dropout, of the shape (batch, features), or None.
    """


class Recurrent(DistinctWordEncoder):
    """A bidirectional LSTM or GRU with masked max pooling.

    Both directions run forwards, one over each row reversed within its own length. Padding then
    always comes last, where it cannot reach a real word, and only the pooling needs the mask.
    That is quicker than a masked `Bidirectional`, and leaves cuDNN no mask to reject.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        layer = {"gru": layers.GRU, "lstm": layers.LSTM}[config.cell]
        self.directions = [layer(config.width, return_sequences=True) for _ in range(2)]
        self.width, self.cell = config.width, config.cell
        self.packed = False  # on a CPU, `packed_rnn` works with the directions' weights

    def build(self, vectors_shape: tuple[int, ...]) -> None:
        for direction in self.directions:
            direction.build((None, None, vectors_shape[-1]))

    def compute_output_shape(self, vectors_shape: tuple[int, ...]) -> tuple[None, int]:
        return None, 2 * self.width

    def call(
        self, vectors: Tensor, forward: Tensor, backward: Tensor, channels: Tensor | None = None
    ) -> Tensor:
        if self.packed:
            real = ops.not_equal(forward, 0)
            if channels is not None:  # then no two uses of a word are alike
                vectors, forward, backward = each_use(vectors, forward, channels)
            pairs = zip(self.directions, (forward, backward), strict=True)
            pooled = [self.run_packed(*pair, vectors, real) for pair in pairs]
            return ops.concatenate(pooled, axis=-1)
        sequences = gather(vectors, ops.stack([forward, backward]))
        if channels is not None:
            sequences *= ops.expand_dims(channels, 1)
        pairs = zip(self.directions, ops.unstack(sequences, num=2), strict=True)
        states = ops.concatenate([direction(sequence) for direction, sequence in pairs], axis=2)
        # States lie within (-1, 1), so this keeps padding from ever winning the maximum.
        penalty = ops.cast(ops.expand_dims(ops.equal(forward, 0), 2), self.compute_dtype) * 2
        return max_over_words(states - penalty)

    def run_packed(
        self, direction: layers.RNN, indices: Tensor, vectors: Tensor, real: Tensor
    ) -> Tensor:
        weights = direction.cell
        bias = ops.reshape(weights.bias, (-1, self.width))
        if self.cell == "gru":  # it has a bias on either side, and only its candidate's stay apart
            of_word, of_output = bias[:3], bias[3:]
            bias = ops.concatenate([of_word[:2] + of_output[:2], of_word[2:], of_output[2:]])
        arguments = [ops.matmul(vectors, weights.kernel), weights.recurrent_kernel, bias]
        return pooled_states(CELLS[self.cell], arguments, indices, real)


def each_use(vectors: Tensor, forward: Tensor, channels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A vector for each real word of each row, and both directions' indices into those."""
    real = ops.not_equal(forward, 0)
    rows = ops.nonzero(real)[0]
    uses = gather(vectors, forward[real]) * gather(channels, rows)
    lengths = ops.sum(ops.cast(real, "int32"), axis=1, keepdims=True)
    ends, steps = ops.cumsum(lengths, axis=0), ops.arange(ops.shape(forward)[1], dtype="int32")
    return uses, ends - lengths + steps, ends - 1 - steps


class Bag(DistinctWordEncoder):
    """The maximum and mean over a row's words. On few rows it rivals an RNN, and errs elsewhere."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()

    def compute_output_shape(self, vectors_shape: tuple[int, ...]) -> tuple[None, int]:
        return None, 2 * vectors_shape[-1]

    def call(
        self, vectors: Tensor, forward: Tensor, backward: Tensor, channels: Tensor | None = None
    ) -> Tensor:
        real = ops.cast(ops.not_equal(forward, 0), self.compute_dtype)
        shares = (real / ops.sum(real, axis=1, keepdims=True))[:, :, None]
        padding = ops.full((1, vectors.shape[-1]), NEVER_CHOSEN, self.compute_dtype)
        words = gather(ops.concatenate([padding, vectors[1:]]), forward)
        return ops.concatenate([max_over_words(words), sum_over_words(words * shares)], axis=-1)
