"""A network that is compiled once, and started afresh for each member."""

import random
from functools import cached_property
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from insincere.data.split import Floats, Rows
from insincere.models.losses import with_shares
from insincere.models.network import Classifier
from insincere.models.recipe import LossWeights, ModelConfig
from insincere.models.tensors import Tensor
from insincere.training.backend import Signature, traced
from insincere.training.batches import Batch, Batcher
from insincere.training.devices import Device
from insincere.training.member import Weights
from insincere.training.optimizer import FusedAdam, compile_with_adam
from timeguard import Guard

# A CPU is quickest while a batch fits its cache, and a GPU with far more.
CPU_SCORING_TOKENS, GPU_SCORING_TOKENS = 2**13, 2**17


class Engine:
    """Unlike `train_on_batch`, a step fetches no result, so the host need not wait for one."""

    def __init__(
        self, config: ModelConfig, embedding: keras.Layer, batcher: Batcher, device: Device
    ) -> None:
        self.config, self.batcher = config, batcher
        self.scoring_tokens = CPU_SCORING_TOKENS if device.gpu is None else GPU_SCORING_TOKENS
        self.statistics = batcher.statistics.shape[1]
        self.model = Classifier(config, embedding, self.statistics, prior_logit=0.0)
        self.model.run_on(device.gpu is None, device.cudnn)
        self.logits_graph = traced(lambda *batch: self.model(batch)[:, 0], self.batch_signature)
        self.step_graphs: dict[LossWeights, Any] = {}
        self.random, self.steps_summed = np.random.default_rng(0), 0

    @property
    def batch_signature(self) -> Signature:
        words, indices = ((None,), "int32"), ((None, None), "int32")
        return [words, words, indices, indices, ((None, self.statistics), "float32")]

    def batch(self, rows: Rows) -> Batch:
        return self.batcher.batch(rows, self.model.min_length, self.config.tuned_words)

    def logits(self, rows: Rows, guard: Guard) -> Floats:
        logits = np.zeros(len(rows))
        # An encoder that ignores its mask must still give a row one score, whatever its batch.
        may_pad = self.model.reads_distinct_words
        for indices in self.batcher.in_length_order(rows, self.scoring_tokens, may_pad):
            logits[indices] = ops.convert_to_numpy(self.logits_graph(*self.batch(rows[indices])))
            guard.report_progress()
        if not np.isfinite(logits).all():
            raise FloatingPointError("the predictions turned NaN")
        return logits

    def get_weights(self) -> Weights:
        return [weight.numpy() for weight in self.model.own_weights]

    def set_weights(self, weights: Weights) -> None:
        for own, saved in zip(self.model.own_weights, weights, strict=True):
            own.assign(saved)

    def restart(self, seed: int, prior_logit: float) -> None:
        """Take the weights and dropout seeds of a new model, so earlier members leave no trace."""
        # Keras's layers draw their seeds here. `set_random_seed` would also drop compiled graphs.
        random.seed(seed)
        fresh = Classifier(self.config, self.model.embedding, self.statistics, prior_logit)
        for own, new in zip(self.model.variables, fresh.variables, strict=True):
            if own is not new:
                own.assign(new)
        self.random = np.random.default_rng([seed, 1])  # not the stream that draws the rows
        self.reset_losses()

    @cached_property
    def optimizer(self) -> keras.Optimizer:
        optimizer = compile_with_adam(self.model, self.config.weight_decay)
        # Moments start at zero. Only scalars, such as a loss scale, need remembering.
        self.first_scalars = [None if v.ndim else v.numpy() for v in optimizer.variables]
        return optimizer

    def restart_optimizer(self) -> None:
        for variable, scalar in zip(self.optimizer.variables, self.first_scalars, strict=True):
            variable.assign(ops.zeros(variable.shape, variable.dtype) if scalar is None else scalar)

    def step_graph(self, weights: LossWeights) -> Any:
        """It holds only the terms of the loss that are in use."""
        if weights not in self.step_graphs:
            optimizer = self.optimizer

            def step(rate: Tensor, targets: Tensor, shares: Tensor, *batch: Tensor) -> None:
                optimizer.learning_rate = rate
                self.model.train_step((batch, (targets, shares, weights)))

            by_head = (None, len(self.model.heads)), "float32"
            first: Signature = [((), "float32"), by_head, by_head]
            masks: Signature = [((None, one.width), "bool") for one in self.model.dropouts]
            self.step_graphs[weights] = traced(step, first + self.batch_signature + masks)
        return self.step_graphs[weights]

    def step(
        self, rows: Rows, targets: NDArray[np.float32], weights: LossWeights, rate: float
    ) -> None:
        batch = self.batch(rows)
        sizes = zip(self.model.dropouts, (len(batch.words), len(rows), len(rows)), strict=True)
        masks = [dropout.draw(size, self.random) for dropout, size in sizes]
        self.step_graph(weights)(np.array(rate, np.float32), *with_shares(targets), *batch, *masks)
        self.steps_summed += 1

    def losses(self) -> list[float]:
        """Each head's mean loss since `reset_losses`."""
        [sums] = ops.convert_to_numpy(self.model.loss_sums.result())
        if not np.isfinite(sums).all():
            raise FloatingPointError("the loss turned NaN")
        return [float(total) / max(self.steps_summed, 1) for total in sums]

    def require_gradients(self) -> None:
        if isinstance(self.optimizer, FusedAdam):
            self.optimizer.require_gradients()

    def reset_losses(self) -> None:
        self.model.reset_metrics()
        self.steps_summed = 0
