"""What depends on Keras's backend: finding the GPU, and tracing a function into a graph."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from insincere.errors import UserError
from insincere.models.tensors import ON_TENSORFLOW, Tensor
from insincere.training.devices import Device

Signature = list[tuple[tuple[int | None, ...], str]]  # each argument's shape and type


def init_device(device: Device) -> None:
    """Fail now if the backend cannot see the GPU. It would otherwise use the CPU unasked."""
    if device.gpu is not None and not sees_gpu():
        raise UserError(f"{keras.backend.backend()} cannot see GPU {device.gpu}{missing_cuda()}")
    keras.config.set_dtype_policy("mixed_float16" if device.half_precision else "float32")


def sees_gpu() -> bool:
    try:
        return bool(keras.distribution.list_devices("gpu"))
    except AttributeError:  # not every backend lists its devices; where a tensor lands tells
        return "cuda" in str(ops.zeros(1).device)


def missing_cuda() -> str:
    if not ON_TENSORFLOW:
        return ""
    import tensorflow as tf

    return "" if tf.test.is_built_with_cuda() else ", because this build of it has no CUDA"


def traced(function: Callable[..., Tensor], signature: Signature) -> Any:
    """On TensorFlow, one graph for every batch shape. XLA is off, as it has no cuDNN RNN."""
    if not ON_TENSORFLOW:
        return lambda *arrays: function(*map(ops.convert_to_tensor, arrays))
    import tensorflow as tf

    graph = tf.function(function, autograph=False, jit_compile=False)
    return graph.get_concrete_function(*(tf.TensorSpec(*argument) for argument in signature))
