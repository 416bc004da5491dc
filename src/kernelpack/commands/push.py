"""Build, upload to Kaggle and start a run; wait for it and submit it if asked.

Takes every option of `build`.
"""

import argparse
from pathlib import Path

from kernelpack.commands import build
from kernelpack.errors import KernelpackError
from kernelpack.kaggle.client import Client, Version

SUBMISSION = "submission.csv"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_arguments(parser)
    after = parser.add_argument_group("after the upload")
    after.add_argument("--wait", action="store_true", help="wait, then fetch the output and log")
    after.add_argument("--submit", action="store_true", help=f"wait, then submit {SUBMISSION}")
    after.add_argument("--message", help="the submission's description (default: the source hash)")
    after.add_argument(
        "--output", type=Path, metavar="DIR", help="where to fetch to (default: runs/NAME-vNUMBER)"
    )
    after.add_argument(
        "--poll", type=float, default=30, metavar="SECONDS", help="default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.poll <= 0:
        raise KernelpackError("--poll must be more than 0")
    client = Client()
    kernel = build.described_kernel(arguments, client.username)
    if arguments.submit and not kernel.competition:
        raise KernelpackError("--submit needs --competition")
    built = build.build(arguments, kernel)
    version = client.push(kernel, arguments.out.parent)
    print(f"pushed version {version.number} of {kernel.id}: {version.url}", flush=True)

    if arguments.wait or arguments.submit:
        folder = arguments.output or Path("runs", f"{kernel.slug}-v{version.number}")
        fetched = _wait_and_fetch(client, version, folder, arguments.poll)
        if arguments.submit:
            if folder / SUBMISSION not in fetched:
                raise KernelpackError(f"the run wrote no {SUBMISSION}, so nothing was submitted")
            message = arguments.message or f"kernelpack {built.source_hash[:12]}"
            print(f"submitted: {client.submit(version, SUBMISSION, message)}")
    return 0


def _wait_and_fetch(client: Client, version: Version, folder: Path, poll: float) -> list[Path]:
    for status in client.watch(version, poll):
        print(f"{status.state.lower()} {status.failure}".strip(), flush=True)
    # Fetched after a failure too: that is when the log matters most.
    fetched = client.fetch(version, folder)
    for path in fetched:
        print(f"fetched {path}")
    if status.state != "COMPLETE":
        reason = status.failure or status.state.lower()
        raise KernelpackError(f"the run failed ({reason}); see its log in {folder}")
    return fetched
