"""Write one self-contained HTML page about a run or a comparison.

It shows how the model learned, where the threshold lies, and which rows it gets wrong.
"""

import argparse
from pathlib import Path

from insincere.optional_imports import start_arrow_without_pandas


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", type=Path, metavar="RUN", help="the output folder of a kernel or of a comparison"
    )
    parser.add_argument(
        "--input", type=Path, metavar="DIR", help="the data that RUN was trained on, if it trained"
    )
    parser.add_argument(
        "--arm", metavar="NAME", help="the arm to analyse; default: the best by the metric"
    )


def run(arguments: argparse.Namespace) -> int:
    from kernelpack.lab.report.page import write_report

    start_arrow_without_pandas()
    print(write_report(arguments.run, arguments.input, arguments.arm))
    return 0
