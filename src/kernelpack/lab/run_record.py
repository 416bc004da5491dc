"""Opening a stored run.json."""

import json
from pathlib import Path
from typing import Any

from kernelpack.errors import KernelpackError

NEWEST_FORMAT = 1


def read_record(path: Path) -> dict[str, Any]:
    """`path` is the file or its folder."""
    file = path / "run.json" if path.is_dir() else path
    try:
        record: dict[str, Any] = json.loads(file.read_bytes())
        newer = record["format"] > NEWEST_FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise KernelpackError(f"{file} is not the record of a run") from error
    if newer:
        raise KernelpackError(f"{file} comes from a newer kernelpack; upgrade to open it")
    return record
