"""The files that a run leaves. They are checked first, and replaced whole or not at all."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from insincere.ensemble import Blend
from insincere.settings import Settings


def prediction_files(ids: Sequence[str], blend: Blend, settings: Settings) -> dict[str, str]:
    scores = blend.scores.test
    if len(scores) != len(ids) or not np.isfinite(np.append(scores, blend.threshold)).all():
        raise ValueError(f"expected a finite cut and {len(ids):,} finite scores")
    flags = (scores >= blend.threshold).astype(int)
    return {
        "test_scores.csv": csv_text({settings.id_column: ids, "score": scores.tolist()}),
        "submission.csv": csv_text(
            {settings.id_column: ids, settings.prediction_column: flags.tolist()}
        ),
    }


def csv_text(columns: Mapping[str, Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    return text.getvalue()


def replace_files(folder: Path, texts: Mapping[str, str]) -> None:
    """No file is replaced until all are on the disk, so a full disk leaves the last set whole."""
    partials = {name: folder / f".{name}.partial" for name in texts}
    try:
        for name, partial in partials.items():
            with partial.open("w", encoding="utf-8", newline="") as file:
                file.write(texts[name])
                file.flush()
                os.fsync(file.fileno())
        for name, partial in partials.items():
            partial.replace(folder / name)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
