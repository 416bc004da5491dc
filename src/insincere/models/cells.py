"""One time step of Keras's LSTM and GRU, and its gradient, in NumPy. `packed_rnn` runs them.

A cell is given the gates' terms from the word and from the last output, each of the shape
(gates, rows, width), and what it remembered. `d_x` is the gradient of the loss with respect to `x`.
Fresh memory is slow, so `gates` is worked on in place, and ends up holding its own gradient.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
# From d_output and d_memory, to d_recurrent and the d_memory of the step before.
Backward = Callable[[Array, Array], tuple[Array, Array]]
Step = tuple[Array, Array, Backward]  # the output, the new memory, and the way back
Cell = Callable[[Array, Array, Array], Step]


def lstm(gates: Array, recurrent: Array, last_memory: Array) -> Step:
    gates += recurrent
    write, keep, candidate, read = gates
    sigmoid(gates[:2])
    tanh(candidate)
    sigmoid(read)
    written, kept = write * candidate, keep * last_memory
    memory = written + kept
    squashed = tanh(memory.copy())
    output = read * squashed

    def backward(d_output: Array, d_memory: Array) -> tuple[Array, Array]:
        d_memory += d_output * (read - output * squashed)
        d_last_memory = d_memory * keep
        np.multiply(d_output, output - output * read, out=read)
        np.multiply(d_memory, kept - kept * keep, out=keep)
        np.multiply(d_memory, write - written * candidate, out=candidate)
        np.multiply(d_memory, written - written * write, out=write)
        return gates, d_last_memory

    return output, memory, backward


def gru(gates: Array, recurrent: Array, last_output: Array) -> Step:
    gates[:2] += recurrent[:2]
    keep, reset, candidate = gates
    sigmoid(gates[:2])
    recalled = reset * recurrent[2]
    candidate += recalled
    kept = keep * (last_output - tanh(candidate))
    output = candidate + kept

    def backward(d_output: Array, d_memory: Array) -> tuple[Array, Array]:
        d_output += d_memory  # a GRU's memory is its output
        d_last_output = d_output * keep
        d_output -= d_last_output
        d_recurrent = np.empty(gates.shape, gates.dtype)
        np.multiply(d_output, kept, out=keep)
        np.multiply(d_output, 1 - candidate * candidate, out=candidate)
        np.multiply(candidate, reset, out=d_recurrent[2])
        np.multiply(candidate - d_recurrent[2], recalled, out=reset)
        d_recurrent[:2] = gates[:2]
        return d_recurrent, d_last_output

    return output, output, backward


def sigmoid(values: Array, slope: float = 1) -> Array:
    """In place, and scaled to reach from 0 to `slope`."""
    values *= -slope
    with np.errstate(over="ignore"):  # infinity gives 0, which is right
        np.exp(values, out=values)
    values += 1
    return np.divide(slope, values, out=values)


def tanh(values: Array) -> Array:
    """In place. NumPy's own takes three times as long on a processor without AVX-512."""
    return np.subtract(sigmoid(values, slope=2), 1, out=values)


CELLS: dict[str, Cell] = {"lstm": lstm, "gru": gru}
