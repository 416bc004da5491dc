"""Finding the competition's files, on Kaggle or in a folder of the user's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from insincere.errors import UserError

COMPETITION = "quora-insincere-questions-classification"
KAGGLE_ROOTS = (Path("/kaggle/input"), Path("../input"))
MOST_CSV_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Inputs:
    folder: Path
    train: Path
    test: Path

    @property
    def csv_bytes(self) -> int:
        return self.train.stat().st_size + self.test.stat().st_size


def find_inputs(given: Path | None, roots: Sequence[Path] = KAGGLE_ROOTS) -> Inputs:
    roots = [given] if given else roots
    for root in roots:
        folders = [root, *sorted(root.glob("competitions/*")), *sorted(root.glob("*"))]
        found = [inputs for folder in folders if (inputs := inputs_in(folder))]
        found = [
            one for one in found if one.folder == root or one.folder.name == COMPETITION
        ] or found
        if len(found) > 1 and found[0].folder != root:
            names = " and ".join(str(inputs.folder) for inputs in found[:2])
            raise UserError(f"both {names} hold train.csv and test.csv; choose one with --input")
        if found:
            return within_limit(found[0])
    places = " or ".join(map(str, roots))
    advice = "" if given else "; attach the competition, or give --input DIR"
    raise UserError(f"found no train.csv and test.csv in {places}{advice}")


def inputs_in(folder: Path) -> Inputs | None:
    files = {path.name.lower(): path for path in sorted(folder.glob("*.[cC][sS][vV]"))}
    if "train.csv" in files and "test.csv" in files:
        return Inputs(folder, files["train.csv"], files["test.csv"])
    return None


def within_limit(inputs: Inputs) -> Inputs:
    if inputs.csv_bytes > MOST_CSV_BYTES:
        raise UserError(
            f"{inputs.train} and {inputs.test.name} hold {inputs.csv_bytes:,} bytes; "
            f"the limit is {MOST_CSV_BYTES:,}"
        )
    return inputs
