"""Everything that training reads, and the folder through which processes share it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from insincere.embeddings import Embedding, combined
from insincere.settings import Settings
from insincere.tokens import Tokens


@dataclass(frozen=True)
class Features:
    settings: Settings
    labels: NDArray[np.int8]
    tokens: Tokens
    embeddings: list[Embedding]
    compound: NDArray[np.float64]  # NaN where there is no score

    def table(self) -> NDArray[np.float16]:
        return combined(self.embeddings, self.tokens, self.settings)

    def targets(self) -> NDArray[np.float32]:
        """Per training row: the label, the sentiment from 0 to 1, and whether that was scored."""
        sentiment = (np.nan_to_num(self.compound) + 1) / 2
        return np.column_stack([self.labels, sentiment, ~np.isnan(self.compound)]).astype("float32")


@dataclass(frozen=True)
class Shelf:
    """A scratch folder. Arrays come back memory-mapped, so workers share one copy."""

    folder: Path

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def put(self, name: str, value: object) -> None:
        [partial] = joblib.dump(value, self.folder / f"{name}.partial")
        Path(partial).replace(self.folder / name)

    def get(self, name: str) -> Any:
        return joblib.load(self.folder / name, mmap_mode="r")

    def put_texts(self, texts: pa.StringArray) -> None:
        """As plain arrays, which can be mapped where Arrow's own would be copied."""
        self.put(
            "texts", (len(texts), [np.frombuffer(part, np.uint8) for part in texts.buffers()[1:]])
        )

    def texts(self) -> pa.StringArray:
        count, parts = self.get("texts")
        return pa.StringArray.from_buffers(count, *map(pa.py_buffer, parts))
