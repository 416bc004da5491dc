"""A network compiled once and started afresh for each member."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from insincere.batches import Batch
from insincere.devices import Device
from insincere.model import Classifier, Tensor
from insincere.recipe import Aims, Network

BATCH_SHAPES = [((None,), "int32"), ((None, None), "int32"), ((None, None), "int32")]
STEP_SHAPES = [*BATCH_SHAPES, ((None, 3), "float32"), ((4,), "float32")]


def claim(device: Device) -> None:
    """Fail now if the backend cannot see the GPU; it would otherwise use the CPU unasked."""
    if device.gpu is not None and not sees_gpu():
        raise RuntimeError(f"{keras.backend.backend()} cannot see GPU {device.gpu}")
    keras.config.set_dtype_policy("mixed_float16" if device.half_precision else "float32")


def sees_gpu() -> bool:
    try:
        return bool(keras.distribution.list_devices("gpu"))
    except AttributeError:  # not every backend lists its devices; where a tensor lands tells
        return "cuda" in str(ops.zeros(1).device)


def traced(function: Callable[..., Tensor], shapes: list[Any]) -> Any:
    """On TensorFlow, one graph for every batch shape; without XLA, which has no cuDNN RNN."""
    if keras.backend.backend() != "tensorflow":
        return lambda *arrays: function(*map(ops.convert_to_tensor, arrays))
    import tensorflow as tf

    signature = [tf.TensorSpec(shape, dtype) for shape, dtype in shapes]
    graph = tf.function(function, autograph=False, jit_compile=False)
    return graph.get_concrete_function(*signature)


class Engine:
    """Unlike `train_on_batch`, a step fetches no result, so the host need not wait for one."""

    def __init__(self, network: Network, table: keras.Layer, cudnn: bool) -> None:
        self.network, self.cudnn = network, cudnn
        self.model = Classifier(network, table, 0.0, cudnn)
        adam = keras.optimizers.Adam(weight_decay=network.weight_decay or None)
        adam.exclude_from_weight_decay(var_names=["bias", "embeddings"])
        self.model.compile(adam, jit_compile=False)
        self.optimizer = self.model.optimizer  # with loss scaling, under mixed precision
        self.optimizer.build(self.model.trainable_variables)
        # Moments start at zero; only scalars, such as the loss scale, need remembering.
        self.scalars = [None if v.ndim else v.numpy() for v in self.optimizer.variables]
        self.step_graph = traced(self.step_on_tensors, STEP_SHAPES)
        self.logits_graph = traced(lambda *batch: self.model(batch)[0], BATCH_SHAPES)

    def restart(self, seed: int, prior_logit: float) -> None:
        """Take the weights and dropout seeds of a new model, so earlier members leave no trace."""
        keras.utils.set_random_seed(seed)
        fresh = Classifier(self.network, self.model.table, prior_logit, self.cudnn)
        for own, new in zip(self.model.variables, fresh.variables, strict=True):
            if own is not new:
                own.assign(new)

    def restart_optimizer(self) -> None:
        for variable, scalar in zip(self.optimizer.variables, self.scalars, strict=True):
            variable.assign(ops.zeros(variable.shape, variable.dtype) if scalar is None else scalar)

    def step(self, batch: Batch, targets: NDArray[np.float32], aims: Aims, rate: float) -> None:
        self.step_graph(*batch, targets, np.array([*aims, rate], np.float32))

    def step_on_tensors(self, *tensors: Tensor) -> None:
        *batch, targets, aims_and_rate = tensors
        self.optimizer.learning_rate = aims_and_rate[3]
        self.model.train_step((tuple(batch), (targets, aims_and_rate)))

    def logits(self, batch: Batch) -> NDArray[np.float32]:
        return np.asarray(ops.convert_to_numpy(self.logits_graph(*batch)))

    def losses(self) -> tuple[float, float]:
        """Each head's mean loss since the model's metrics were reset."""
        return float(self.model.label_loss.result()), float(self.model.sentiment_loss.result())
