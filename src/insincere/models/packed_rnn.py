"""One direction of a max-pooled RNN on a CPU, where Keras has only a plain loop.

Rows are packed, longest first, so that each time step works on the rows that have a word left and
none on padding. The word's part of a cell's sums comes from a table, which is worked out once for
each distinct word of the batch. The weights, outputs and gradients are those of Keras's own layers.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg.blas import sgemm

from insincere.models.cells import Array, Backward, Cell
from insincere.models.tensors import Tensor


def pooled_states(cell: Cell, weights: list[Tensor], indices: Tensor, real: Tensor) -> Tensor:
    """`PackedRnn.forward` as a differentiable node of a TensorFlow graph."""
    import tensorflow as tf

    # A graph that only predicts need not keep its steps. It is traced whole before it runs.
    rnn = PackedRnn(cell, keeps_steps=tf.executing_eagerly())

    def with_gradient(*weights: Tensor) -> tuple[Tensor, Callable[[Tensor], list[Tensor]]]:
        def gradient(d_pooled: Tensor) -> list[Tensor]:
            rnn.keeps_steps = True
            gradients = tf.numpy_function(rnn.backward, [d_pooled], [tf.float32] * len(weights))
            return [tf.ensure_shape(d, of.shape) for d, of in zip(gradients, weights, strict=True)]

        pooled = tf.numpy_function(rnn.forward, [*weights, indices, real], tf.float32)
        return tf.ensure_shape(pooled, (None, weights[-1].shape[-1])), gradient

    return tf.custom_gradient(with_gradient)(*map(tf.convert_to_tensor, weights))


class PackedRnn:
    """`backward` belongs to the `forward` that came just before it."""

    def __init__(self, cell: Cell, keeps_steps: bool) -> None:
        self.cell, self.keeps_steps = cell, keeps_steps

    @np.errstate(over="ignore")  # see `sigmoid`
    def forward(
        self,
        word_terms: Array,
        recurrent: Array,
        bias: Array,
        indices: NDArray[np.int32],
        real: NDArray[np.bool_],
    ) -> Array:
        """Each row's maximum over its outputs.

        word_terms  (words, gates x width)  add to as many sums as there are gates
        recurrent   (width, gates x width)  adds to the cell's `recurrent_sums`
        bias        (4, width)
        indices     (rows, length)          into the words
        real        (rows, length)          false for padding, which comes last
        """
        width, self.table_rows = len(recurrent), len(word_terms)
        self.recurrent = by_gate(recurrent, width).copy()
        table, gates = (
            np.empty((len(bias), self.table_rows, width), np.float32),
            len(self.recurrent),
        )
        np.add(by_gate(word_terms, width), bias[:gates, None], out=table[:gates])
        table[gates:] = bias[gates:, None]
        self.order = np.argsort(-real.sum(axis=1), kind="stable")
        self.words = indices[self.order].T[real[self.order].T]
        self.sums = np.empty((len(table), len(self.words), width), np.float32)
        self.steps: list[tuple[Array, Array, Backward]] = []
        output = memory = np.zeros((len(indices), width), np.float32)
        self.pooled, start = output - 1, 0
        for rows in filter(None, real.sum(axis=0).tolist()):
            sums, words = self.sums[:, start : start + rows], self.words[start : start + rows]
            for terms, one_sum in zip(table, sums, strict=True):
                terms.take(words, axis=0, out=one_sum, mode="clip")  # "raise" would make a copy
            if start:
                for index, gate in zip(self.cell.recurrent_sums, self.recurrent, strict=True):
                    add_product(sums[index], output[:rows], gate)
            output, memory, backward = self.cell.step(sums, memory[:rows])
            np.maximum(self.pooled[:rows], output, out=self.pooled[:rows])
            start += rows
            if self.keeps_steps:
                self.steps.append((sums, output, backward))
        return np.asarray(self.pooled[self.order.argsort()])

    def backward(self, d_pooled: Array) -> list[Array]:
        """The gradients of `word_terms`, `recurrent` and `bias`."""
        d_pooled = d_pooled[self.order]
        d_memory, d_recurrent = np.zeros_like(d_pooled), np.zeros_like(self.recurrent)
        d_later_sums = self.sums[:, :0]
        while self.steps:
            sums, output, backward = self.steps.pop()
            rows, later_rows = len(output), d_later_sums.shape[1]
            d_output = d_pooled[:rows] * (output == self.pooled[:rows])
            d_pooled[:rows] -= d_output  # of equal maxima, only the last counts
            for gate, index in enumerate(self.cell.recurrent_sums if later_rows else []):
                add_product(d_output[:later_rows], d_later_sums[index], self.recurrent[gate].T)
                add_product(d_recurrent[gate], output[:later_rows].T, d_later_sums[index])
            backward(d_output, d_memory[:rows])
            d_later_sums = sums
        count = len(self.words)
        entries = np.ones(count, np.float32), self.words, np.arange(count + 1)
        uses = sparse.csc_array(entries, (self.table_rows, count))
        d_table = [uses @ d_sum for d_sum in self.sums]
        d_bias = np.stack([d_terms.sum(axis=0) for d_terms in d_table])
        return [np.hstack(d_table[: len(d_recurrent)]), np.hstack(list(d_recurrent)), d_bias]


def add_product(total: Array, left: Array, right: Array) -> None:
    """`total += left @ right` in one pass. BLAS reads a C-ordered matrix as its transpose."""
    assert total.flags.c_contiguous and total.dtype == np.float32  # or BLAS would add to a copy
    (a, trans_a), (b, trans_b) = (
        (matrix.T, False) if matrix.flags.c_contiguous else (matrix, True)
        for matrix in (right, left)
    )
    sgemm(1, a, b, 1, total.T, trans_a, trans_b, overwrite_c=True)


def by_gate(matrix: Array, width: int) -> Array:
    """(gates, rows, width), because NumPy is several times quicker on a contiguous gate."""
    return matrix.reshape(len(matrix), -1, width).swapaxes(0, 1)
