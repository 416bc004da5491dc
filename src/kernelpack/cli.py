"""The `kernelpack` command: the only place that prints errors and exits."""

import argparse
import sys
from collections.abc import Sequence

from insincere.errors import UserError
from kernelpack.commands import build, compare, dry_run, push, report, sample, score

COMMANDS = {
    "build": build,
    "sample": sample,
    "dry-run": dry_run,
    "push": push,
    "score": score,
    "compare": compare,
    "report": report,
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="kernelpack")
    choices = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        summary = (command.__doc__ or "").partition("\n")[0]
        command.add_arguments(choices.add_parser(name, help=summary, description=command.__doc__))
    arguments = parser.parse_args(argv)
    try:
        sys.exit(COMMANDS[arguments.command].run(arguments))
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error}. In the checkout, run: pip install -r requirements.txt")
    except KeyboardInterrupt:
        sys.exit(130)
