"""The kernel's command line. With no arguments it does the right thing on Kaggle."""

import argparse
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from insincere.budget import Budget, process_start
from insincere.errors import UserError
from insincere.record import Record
from insincere.settings import add_setting_arguments, chosen_settings, resolve
from insincere.supervisor import supervise


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "kernel.py", description="Train, and write submission.csv in time."
    )
    parser.add_argument("--input", type=Path, metavar="DIR", help="default: Kaggle's input")
    parser.add_argument("--output", type=Path, metavar="DIR", default=Path(), help="default: here")
    parser.add_argument("--budget", metavar="SECONDS", help="from start to exit")
    add_setting_arguments(parser)
    parser.add_argument("--prepare-only", action="store_true", help="stop before any training")
    return parser


def main(built_in: Mapping[str, object], source_hash: str) -> None:
    arguments = parser().parse_args()
    # In a notebook the process is older than the run.
    in_notebook = "IPython" in sys.modules and sys.modules["IPython"].get_ipython() is not None
    start = time.monotonic() if in_notebook else process_start()
    try:
        budget = {"budget": arguments.budget} if arguments.budget else {}
        chosen = {**built_in, **chosen_settings(arguments), **budget}
        settings = resolve(chosen)
        record = Record(settings, Budget(settings.budget, start), source_hash)
        preset = record.facts["preset"] = chosen.get("preset", "default")
        record.say(f"preset {preset}, budget {settings.budget:g} s, source {source_hash[:12]}")
        supervise(record, arguments.input, arguments.output, arguments.prepare_only)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
