"""An arm is a preset, some settings, or both: `gru`, `width=64` or `gru width=64 epochs=8`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from insincere.settings import PRESETS, Settings, assignments, known, resolve
from kernelpack.errors import KernelpackError

NOTEBOOK_EXPERIMENT = ("lstm", "multitask", "transfer")
SHARED = ("id_column", "text_column", "label_column", "seed")


@dataclass(frozen=True)
class Arm:
    name: str
    settings: Settings


def parse_arms(texts: Sequence[str], common: Mapping[str, object]) -> list[Arm]:
    """An arm's own words come before the `common` settings, and those before its preset's."""
    arms = []
    for text in texts or NOTEBOOK_EXPERIMENT:
        chosen = {"members": 1, **common}
        for word in re.split(r"\s+|,(?=\w+=)", text.strip()):
            chosen |= (
                assignments([word]) if "=" in word else {"preset": known("preset", word, PRESETS)}
            )
        arms.append(Arm(text, resolve(chosen)))
    for key in SHARED:
        if len({getattr(arm.settings, key) for arm in arms}) > 1:
            raise KernelpackError(f"arms are paired, so they must share {key}; give it with --set")
    return arms
