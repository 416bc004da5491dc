"""Does the lead over TF-IDF hold as the training rows grow? Two members on parts of a sample."""

import argparse
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import answers_for, kernel, notebook
from kernelpack.lab.tables import table


def row(folder: Path, answers: Path, share: float) -> list[str]:
    train = pd.read_csv(folder / "train.csv", dtype=str, keep_default_na=False)
    train = train.groupby("target").sample(frac=share, random_state=0).sort_index()
    with tempfile.TemporaryDirectory() as name:
        part = Path(name)
        train.to_csv(part / "train.csv", index=False)
        shutil.copy(folder / "test.csv", part)
        shutil.copy(answers, part / "answers.csv")
        ours = kernel(part, "--set=members=2", f"--set=vectors_folder={folder.resolve()}")
        runs = ours, notebook(part, "tfidf")
    return [f"{len(train):,}", *(f"{run.scores['average_precision']:.3f}" for run in runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a sample with its answers.csv")
    folder = parser.parse_args().folder
    if not (answers := answers_for(folder)):
        parser.error(f"{folder} has no answers.csv")
    rows = [row(folder, answers, share) for share in (0.25, 0.5, 1.0)]
    print(table(["training rows", "default, two members", "tfidf"], rows))


if __name__ == "__main__":
    main()
