"""`kernel-metadata.json`, which tells Kaggle how to run a script."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kernelpack.errors import KernelpackError

QUORA = "quora-insincere-questions-classification"
UNKNOWN_OWNER = "your-username"


@dataclass(frozen=True)
class Kernel:
    owner: str
    slug: str
    competition: str | None
    datasets: Sequence[str] = ()
    gpu: bool = True

    def __post_init__(self) -> None:
        if len(self.slug) < 5 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", self.slug):
            raise KernelpackError(
                f"{self.slug!r} cannot name a kernel:"
                " use five or more lower-case letters, digits and hyphens"
            )

    @property
    def id(self) -> str:
        return f"{self.owner}/{self.slug}"

    def write_metadata(self, script: Path) -> Path:
        metadata = {
            "id": self.id,
            "title": self.slug,  # Kaggle derives the address from the title
            "code_file": script.name,
            "language": "python",
            "kernel_type": "script",
            "is_private": True,
            "enable_gpu": self.gpu,
            **({"machine_shape": "NvidiaTeslaT4"} if self.gpu else {}),
            "enable_internet": False,  # left out, it would be on
            "competition_sources": [self.competition] if self.competition else [],
            "dataset_sources": list(self.datasets),
        }
        path = script.with_name("kernel-metadata.json")
        path.write_bytes(json.dumps(metadata, indent=2).encode() + b"\n")
        return path
