"""Dropout whose masks are drawn on the host, beside the batch.

Keras keeps a dropout's seed on the GPU and reads it back at every step, which stalls the GPU.
"""

from dataclasses import dataclass

import numpy as np
from keras import ops
from numpy.typing import NDArray

from insincere.models.tensors import Tensor

LEVELS = 256  # a mask is drawn from random bytes, so rates are rounded to this many levels


@dataclass(frozen=True)
class Dropout:
    rate: float
    width: int

    @property
    def dropped_levels(self) -> int:
        return round(self.rate * LEVELS)

    def draw(self, rows: int, random: np.random.Generator) -> NDArray[np.bool_]:
        """True for what is kept."""
        size = rows * self.width if self.dropped_levels else 0
        noise = random.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size]
        return noise.reshape(-1, self.width) >= self.dropped_levels

    def factors(self, kept: Tensor | None, dtype: str) -> Tensor | None:
        """What to multiply by, or None if nothing is dropped."""
        if kept is None or not self.dropped_levels:
            return None
        return ops.cast(kept, dtype) * (LEVELS / (LEVELS - self.dropped_levels))

    def __call__(self, values: Tensor, kept: Tensor | None) -> Tensor:
        factors = self.factors(kept, values.dtype)
        return values if factors is None else values * factors
