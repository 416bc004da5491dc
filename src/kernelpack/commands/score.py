"""Score a run against known answers, such as the answers.csv of a sample."""

import argparse
import json
from pathlib import Path

from insincere.settings import resolve
from kernelpack.lab.provenance import is_generated
from kernelpack.lab.run_record import read_record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the kernel's output folder")
    parser.add_argument("answers", type=Path, metavar="ANSWERS", help="a CSV of ids and labels")


def run(arguments: argparse.Namespace) -> int:
    from kernelpack.lab.score import score_run

    stored = read_record(arguments.run)["settings"]
    names = resolve({key: value for key, value in stored.items() if key.endswith("_column")})
    figures = score_run(arguments.run, arguments.answers, names)
    note = {"data": "generated"} if is_generated(arguments.answers.parent) else {}
    print(json.dumps({name: round(value, 4) for name, value in figures.items()} | note))
    return 0
