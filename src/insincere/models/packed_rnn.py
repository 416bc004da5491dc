"""One direction of a max-pooled RNN on a CPU, where Keras has only a plain loop.

Rows are packed, longest first, so that each time step works on the rows that have a word left and
none on padding. The word's part of the gates comes from a table, which is worked out once for each
distinct word of the batch. The weights, outputs and gradients are those of Keras's own layers.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from insincere.models.cells import Array, Backward, Cell
from insincere.models.tensors import Tensor


def pooled_states(
    cell: Cell, table: Tensor, recurrent: Tensor, indices: Tensor, real: Tensor
) -> Tensor:
    """`PackedRnn.forward` as a differentiable node of a TensorFlow graph."""
    import tensorflow as tf

    # A graph that only predicts need not keep its steps. It is traced whole before it runs.
    rnn = PackedRnn(cell, keeps_steps=tf.executing_eagerly())

    def with_gradient(*weights: Tensor) -> tuple[Tensor, Callable[[Tensor], list[Tensor]]]:
        def gradient(d_pooled: Tensor) -> list[Tensor]:
            rnn.keeps_steps = True
            gradients = tf.numpy_function(rnn.backward, [d_pooled], [tf.float32] * 2)
            return [tf.ensure_shape(d, of.shape) for d, of in zip(gradients, weights, strict=True)]

        pooled = tf.numpy_function(rnn.forward, [*weights, indices, real], tf.float32)
        return tf.ensure_shape(pooled, (None, recurrent.shape[0] - 1)), gradient

    return tf.custom_gradient(with_gradient)(table, recurrent)


class PackedRnn:
    """`backward` belongs to the `forward` that came just before it."""

    def __init__(self, cell: Cell, keeps_steps: bool) -> None:
        self.cell, self.keeps_steps = cell, keeps_steps

    def forward(
        self, table: Array, recurrent: Array, indices: NDArray[np.int32], real: NDArray[np.bool_]
    ) -> Array:
        """Each row's maximum over its outputs.

        table      (words, gates x width)      the words' terms
        recurrent  (width + 1, gates x width)  the recurrent kernel, and its bias as the last row
        indices    (rows, length)              into the words
        real       (rows, length)              false for padding, which comes last
        """
        width = len(recurrent) - 1
        self.order = np.argsort(-real.sum(axis=1), kind="stable")
        self.words, self.table_rows = indices[self.order].T[real[self.order].T], len(table)
        self.gates = by_gate(table, width).take(self.words, axis=1)
        self.recurrent = by_gate(recurrent, width).copy()
        self.steps: list[tuple[Array, Array, Backward]] = []
        output = memory = np.zeros((len(indices), width), table.dtype)
        self.pooled, start = output - 1, 0
        for rows in filter(None, real.sum(axis=0).tolist()):
            state = np.ones((rows, width + 1), table.dtype)
            state[:, :-1] = output[:rows]
            gates = self.gates[:, start : start + rows]
            output, memory, backward = self.cell(gates, state @ self.recurrent, memory[:rows])
            np.maximum(self.pooled[:rows], output, out=self.pooled[:rows])
            start += rows
            if self.keeps_steps:
                self.steps.append((state, output, backward))
        return np.asarray(self.pooled[self.order.argsort()])

    def backward(self, d_pooled: Array) -> tuple[Array, Array]:
        """The gradients of `table` and `recurrent`."""
        d_pooled = d_pooled[self.order]
        d_output, d_memory = np.zeros_like(d_pooled), np.zeros_like(d_pooled)
        d_recurrent, transposed = np.zeros_like(self.recurrent), self.recurrent[:, :-1].mT.copy()
        while self.steps:
            state, output, backward = self.steps.pop()
            rows = len(output)
            d_maximum = d_pooled[:rows] * (output == self.pooled[:rows])
            d_pooled[:rows] -= d_maximum  # of equal maxima, only the last counts
            d_terms, d_memory[:rows] = backward(d_maximum + d_output[:rows], d_memory[:rows])
            d_recurrent += state.T @ d_terms
            if self.steps:
                np.sum(d_terms @ transposed, axis=0, out=d_output[:rows])
        count = len(self.words)
        entries = np.ones(count, d_pooled.dtype), self.words, np.arange(count + 1)
        uses = sparse.csc_array(entries, (self.table_rows, count))
        return np.hstack([uses @ gate for gate in self.gates]), np.hstack(list(d_recurrent))


def by_gate(matrix: Array, width: int) -> Array:
    """(gates, rows, width), because NumPy is several times quicker on a contiguous gate."""
    return matrix.reshape(len(matrix), -1, width).swapaxes(0, 1)
