"""Build one script for Kaggle: the Quora kernel, or any project with --src and --entry.

Also writes kernel-metadata.json beside it.
"""

import argparse
import sys
from pathlib import Path

from kernelpack.bundle import Bundle, bundle
from kernelpack.errors import KernelpackError
from kernelpack.kaggle.metadata import QUORA, UNKNOWN_OWNER, Kernel
from kernelpack.kernel import add_setting_arguments, bundle_kernel, chosen_settings

PROJECT_LISTS = {
    "--allow": (str, "MODULE", "a module that will be there though Kaggle's image lacks it"),
    "--include": (Path, "PATH", "a file or folder to ship though nothing seems to reach it"),
    "--exclude": (Path, "PATH", "a file or folder to leave out"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default="dist/kernel.py", metavar="FILE", help="default: %(default)s"
    )
    add_setting_arguments(parser)

    project = parser.add_argument_group("any other project")
    project.add_argument("--entry", type=Path, metavar="FILE", help="the file that starts it")
    project.add_argument(
        "--src", type=Path, metavar="DIR", help="where its packages are (default: beside the entry)"
    )
    for flag, (kind, metavar, text) in PROJECT_LISTS.items():
        project.add_argument(
            flag, type=kind, action="append", default=[], metavar=metavar, help=text
        )

    kaggle = parser.add_argument_group("on Kaggle")
    kaggle.add_argument(
        "--kernel", default="kernelpack", metavar="[OWNER/]NAME", help="default: %(default)s"
    )
    kaggle.add_argument("--competition", metavar="SLUG", help="default: Quora's, for its kernel")
    kaggle.add_argument(
        "--dataset", action="append", default=[], metavar="OWNER/NAME", help="a dataset to attach"
    )
    kaggle.add_argument("--no-gpu", action="store_true", help="run without a GPU")


def run(arguments: argparse.Namespace) -> int:
    build(arguments, described_kernel(arguments, UNKNOWN_OWNER))
    return 0


def described_kernel(arguments: argparse.Namespace, default_owner: str) -> Kernel:
    owner, _, slug = arguments.kernel.rpartition("/")
    competition = arguments.competition or (None if arguments.entry else QUORA)
    return Kernel(
        owner or default_owner, slug, competition, arguments.dataset, gpu=not arguments.no_gpu
    )


def build(arguments: argparse.Namespace, kernel: Kernel) -> Bundle:
    built = _bundle_project(arguments) if arguments.entry else _bundle_quora(arguments)
    built.write(arguments.out)
    metadata = kernel.write_metadata(arguments.out)
    for name, content in built.files.items():
        print(f"{len(content):>9,}  {name}")
    for warning in built.warnings:
        print(f"warning: {warning} (it ships only in case it is used)", file=sys.stderr)
    print(f"{len(built.text):>9,}  bytes in {arguments.out}, source {built.source_hash[:12]}")
    print(f"{'':>9}  with {metadata}")
    return built


def _bundle_project(arguments: argparse.Namespace) -> Bundle:
    if chosen_settings(arguments):
        raise KernelpackError("--preset and --set are for the Quora kernel, not for --entry")
    return bundle(
        arguments.src or arguments.entry.parent,
        arguments.entry,
        arguments.allow,
        include=arguments.include,
        exclude=arguments.exclude,
    )


def _bundle_quora(arguments: argparse.Namespace) -> Bundle:
    if arguments.src or arguments.allow or arguments.include or arguments.exclude:
        raise KernelpackError("--src, --allow, --include and --exclude need --entry")
    return bundle_kernel(chosen_settings(arguments))
