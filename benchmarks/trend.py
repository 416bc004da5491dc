"""What a change gains on a quarter, a half and all of the training rows. One network each.

Every run is scored on the same rows, which are held out of train.csv. No test row is read.
"""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import pandas as pd

from benchmarks.measure import kernel
from kernelpack.lab.tables import table

HELD_OUT_SHARE = 0.12
BASE = "size=middle cell=gru width=64 epochs=4"
CHANGES = ["width=128", "epochs=8", "negatives=0.6"]


def write_part(train: pd.DataFrame, held_out: pd.DataFrame, folder: Path) -> Path:
    folder.mkdir()
    train.to_csv(folder / "train.csv", index=False)
    held_out.drop(columns="target").to_csv(folder / "test.csv", index=False)
    held_out[["qid", "target"]].to_csv(folder / "answers.csv", index=False)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--base", default=BASE, help="the settings that every run has")
    parser.add_argument("--changes", nargs="+", default=CHANGES)
    parser.add_argument("--shares", nargs="+", type=float, default=[1, 0.5, 0.25])
    arguments = parser.parse_args()
    rows = pd.read_csv(arguments.folder / "train.csv", dtype=str, keep_default_na=False)
    rows = rows.drop_duplicates("question_text").sample(frac=1, random_state=0)
    held_out = rows[: round(HELD_OUT_SHARE * len(rows))]
    rest = rows[len(held_out) :]

    def precision(part: Path, change: str) -> float:
        chosen = f"members=1 save_model=false {arguments.base} {change}".split()
        chosen.append(f"vectors_folder={arguments.folder.resolve()}")
        return kernel(part, *(f"--set={one}" for one in chosen)).scores["average_precision"]

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(joblib.cpu_count()) as pool:
        runs = {}
        for count in (round(share * len(rest)) for share in arguments.shares):
            part = write_part(rest[:count], held_out, Path(scratch, str(count)))
            runs[count] = [pool.submit(precision, part, one) for one in ("", *arguments.changes)]
        lines = []
        for count, (base, *changed) in sorted(runs.items()):
            gains = [f"{run.result() - base.result():+.3f}" for run in changed]
            lines.append([f"{count:,}", f"{base.result():.3f}", *gains])
    print(f"Average precision on {len(held_out):,} held-out rows, with {arguments.base}")
    print(table(["training rows", "base", *arguments.changes], lines))


if __name__ == "__main__":
    main()
