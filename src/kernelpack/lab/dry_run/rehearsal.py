"""Runs the built file on a cut of the data, with the sources out of reach."""

import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from insincere.inputs import Inputs
from insincere.questions import Questions
from insincere.settings import Settings
from kernelpack.errors import KernelpackError
from kernelpack.lab.run_record import read_record
from kernelpack.lab.sample import cut_rows, write_rows

TEST_SHARE = 0.1


@dataclass(frozen=True)
class Rehearsal:
    kernel: Path
    inputs: Inputs
    questions: Questions
    settings: Settings
    scratch: Path

    def run(self, rows: int, changes: Mapping[str, object]) -> dict[str, Any]:
        """The record of a run on `rows` rows and the whole vector files."""
        test_rows = max(round(rows * TEST_SHARE), 2)
        place = self.scratch / str(rows)
        (folder := place / "input").mkdir(parents=True)
        train, test = cut_rows(self.questions, rows - test_rows, test_rows, self.settings.seed)
        write_rows(folder, self.questions, train, test, self.settings)
        vectors = Path(self.settings.vectors_folder or self.inputs.folder).resolve()
        options = {**changes, "vectors_folder": vectors}
        command = [sys.executable, "-P", str(self.kernel), "--input", "input"]
        command += [f"--set={key}={value}" for key, value in options.items()]
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        ran = subprocess.run(command, cwd=place, env=environment, capture_output=True, text=True)
        if ran.returncode:
            cause = ran.stderr.strip().rpartition("\n")[2].removeprefix("error: ")
            raise KernelpackError(f"the kernel failed on {rows:,} rows: {cause}")
        return read_record(place)
