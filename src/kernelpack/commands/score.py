"""Score a run against known answers, such as the answers.csv of a sample."""

import argparse
import json
from pathlib import Path

from insincere.optional_imports import start_arrow_without_pandas
from kernelpack.lab.provenance import is_generated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the kernel's output folder")
    parser.add_argument("answers", type=Path, metavar="ANSWERS", help="a CSV of ids and labels")


def run(arguments: argparse.Namespace) -> int:
    from kernelpack.lab.score import score_run

    start_arrow_without_pandas()
    figures = score_run(arguments.run, arguments.answers)
    note = {"data": "generated"} if is_generated(arguments.answers.parent) else {}
    print(json.dumps({name: round(value, 4) for name, value in figures.items()} | note))
    return 0
