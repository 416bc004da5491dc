"""One time step of Keras's LSTM and GRU, and its gradient, in NumPy. `packed_rnn` runs them.

A cell is given four sums, of the shape (4, rows, width), and what it remembered. An LSTM has a sum
for each gate. A GRU has three gates, and keeps its candidate's recurrent term apart as `recalled`.

`d_x` is the gradient of the loss with respect to `x`. Fresh memory is slow, so the sums are worked
on in place and end up holding their own gradients, and `d_memory` becomes that of the step before.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Backward = Callable[[Array, Array], None]  # called with d_output and d_memory
Step = tuple[Array, Array, Backward]  # the output, the new memory, and the way back


class Cell(NamedTuple):
    step: Callable[[Array, Array], Step]
    recurrent_sums: list[int]  # those that the recurrent kernel adds to, in its order


def lstm(sums: Array, last_memory: Array) -> Step:
    write, keep, candidate, read = sums
    written, kept = sigmoid(write) * tanh(candidate), sigmoid(keep) * last_memory
    memory = written + kept
    squashed = tanh(memory.copy())
    output = sigmoid(read) * squashed

    def backward(d_output: Array, d_memory: Array) -> None:
        d_new_memory = d_memory + d_output * (read - output * squashed)
        np.multiply(d_new_memory, keep, out=d_memory)
        np.multiply(d_output, output - output * read, out=read)
        np.multiply(d_new_memory - d_memory, kept, out=keep)
        np.multiply(d_new_memory, write - written * candidate, out=candidate)
        np.multiply(d_new_memory, written - written * write, out=write)

    return output, memory, backward


def gru(sums: Array, last_output: Array) -> Step:
    keep, reset, candidate, recalled = sums
    passed = sigmoid(reset) * recalled
    candidate += passed
    kept = sigmoid(keep) * (last_output - tanh(candidate))
    output = candidate + kept

    def backward(d_output: Array, d_memory: Array) -> None:
        d_output += d_memory  # a GRU's memory is its output
        np.multiply(d_output, keep, out=d_memory)
        d_output -= d_memory
        np.multiply(d_output, kept, out=keep)
        np.multiply(d_output, 1 - candidate * candidate, out=candidate)
        np.multiply(candidate, reset, out=recalled)
        np.multiply(candidate - recalled, passed, out=reset)

    return output, output, backward


def sigmoid(values: Array, slope: float = 1) -> Array:
    """In place, and scaled to reach from 0 to `slope`. An overflow gives 0, which is right."""
    values *= -slope
    np.exp(values, out=values)
    values += 1
    return np.divide(slope, values, out=values)


def tanh(values: Array) -> Array:
    """In place. NumPy's own takes three times as long on a processor without AVX-512."""
    return np.subtract(sigmoid(values, slope=2), 1, out=values)


CELLS = {"lstm": Cell(lstm, [0, 1, 2, 3]), "gru": Cell(gru, [0, 1, 3])}
