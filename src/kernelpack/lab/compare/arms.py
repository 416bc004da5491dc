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
    arms = [parse_arm(text, common) for text in texts or NOTEBOOK_EXPERIMENT]
    for key in SHARED:
        if len({getattr(arm.settings, key) for arm in arms}) > 1:
            raise KernelpackError(f"arms are paired, so they must share {key}; give it with --set")
    return arms


def parse_arm(text: str, common: Mapping[str, object]) -> Arm:
    words = re.split(r"\s+|,(?=\w+=)", text.strip())
    presets = [known("preset", word, PRESETS) for word in words if "=" not in word]
    if len(presets) > 1:
        raise KernelpackError(f"the arm {text!r} names two presets; give each as its own arm")
    chosen = {**common, **assignments(word for word in words if "=" in word)}
    if presets:
        chosen["preset"] = presets[0]
    if "budget" in chosen:
        raise KernelpackError("arms have no deadline, so budget changes nothing; vary members")
    one_of_each_cell = 1 if resolve(chosen).cell else 2
    return Arm(text, resolve({"members": one_of_each_cell} | chosen))
