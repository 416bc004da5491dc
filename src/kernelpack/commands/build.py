"""Build one script for Kaggle: the Quora kernel, or any project with --entry.

Also writes kernel-metadata.json beside it. Every option can also stand in [tool.kernelpack] of
the project's pyproject.toml.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from insincere.settings import resolve
from kernelpack.bundle import Bundle, attachments_folder, bundle
from kernelpack.commands import options
from kernelpack.errors import KernelpackError
from kernelpack.kaggle.kernel import QUORA, UNKNOWN_OWNER
from kernelpack.kaggle.metadata import METADATA_FILE, Metadata, merge_metadata
from kernelpack.kernel import bundle_kernel, chosen_settings

if TYPE_CHECKING:
    from kernelpack.wheels.fetch import Wheels

PROJECT_OPTIONS = ("src", "args", "require", "asset", "allow", "include", "exclude")
WHEEL_CACHE = ".wheel-cache"
# Kaggle's clock also runs while it starts the machine and saves the output.
BUDGET_SHARE_OF_SESSION = 0.95

add_arguments = options.add_build_arguments


@dataclass(frozen=True)
class Build:
    bundle: Bundle
    script: Path
    metadata: Metadata
    wheels: "Wheels | None"


def run(arguments: argparse.Namespace) -> int:
    built = build(arguments, describe_kernel(arguments, UNKNOWN_OWNER))
    for sentence in built.bundle.unchecked:
        print(f"not checked: {sentence}")
    if built.bundle.attachments:
        print("The attachments must go up as a dataset, which `kernelpack push` does for you.")
    print("To run it as Kaggle would, give `kernelpack rehearse --input DIR` the same options.")
    return 0


def describe_kernel(arguments: argparse.Namespace, default_owner: str) -> Metadata:
    if arguments.out.is_dir() or arguments.out.name == METADATA_FILE:
        raise KernelpackError(f"--out must name a script such as kernel.py, not {arguments.out}")
    is_quora = not arguments.entry and resolve(chosen_settings(arguments)).has_quora_columns
    competition = QUORA if is_quora else None
    asked = options.kernel_options(arguments)
    return merge_metadata(arguments.out, asked, default_owner, competition)


def build(arguments: argparse.Namespace, metadata: Metadata) -> Build:
    _check_options(arguments)
    wheels = _fetch_wheels(arguments) if arguments.require else None
    if arguments.entry:
        bundled = bundle_project(arguments, wheels.paths if wheels else [])
    else:
        bundled = bundle_kernel(_quora_settings(arguments))
    notices = bundled.write(arguments.out)
    metadata.write()
    built = Build(bundled, arguments.out, metadata, wheels)
    _print_contents(built)
    for warning in (*(wheels.notices if wheels else []), *bundled.warnings, *notices):
        print(f"warning: {warning}", file=sys.stderr)
    return built


def bundle_project(arguments: argparse.Namespace, wheels: Sequence[Path]) -> Bundle:
    return bundle(
        arguments.src,
        arguments.entry,
        arguments.allow,
        include=arguments.include,
        exclude=arguments.exclude,
        arguments=arguments.args,
        budget=arguments.budget,
        wheels=wheels,
        assets=arguments.asset,
    )


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.entry and chosen_settings(arguments):
        raise KernelpackError("--preset and --set are for the Quora kernel, not for --entry")
    given = [f"--{name}" for name in PROJECT_OPTIONS if getattr(arguments, name)]
    if given and not arguments.entry:
        raise KernelpackError(f"the options for other projects ({', '.join(given)}) need --entry")
    budget = arguments.budget if arguments.entry else _quora_settings(arguments).get("budget")
    if budget and arguments.session_timeout and float(str(budget)) >= arguments.session_timeout:
        raise KernelpackError(
            "the budget must be shorter than --session-timeout, or Kaggle kills the run first"
        )


def _fetch_wheels(arguments: argparse.Namespace) -> "Wheels":
    from kernelpack.wheels.fetch import fetch_wheels

    return fetch_wheels(arguments.require, arguments.out.with_name(WHEEL_CACHE))


def _quora_settings(arguments: argparse.Namespace) -> dict[str, object]:
    chosen = chosen_settings(arguments)
    if arguments.budget:
        return chosen | {"budget": arguments.budget}
    if arguments.session_timeout and "budget" not in chosen:
        longest = arguments.session_timeout * BUDGET_SHARE_OF_SESSION
        return chosen | {"budget": min(resolve(chosen).budget, longest)}
    return chosen


def _print_contents(built: Build) -> None:
    bundled, metadata = built.bundle, built.metadata
    for name, content in bundled.files.items():
        print(f"{len(content):>9,}  {name}")
    print(f"{len(bundled.text):>9,}  bytes in {built.script}, source {bundled.source_hash[:12]}")
    for path in map(attachments_folder(built.script).joinpath, bundled.attachments):
        print(f"{path.stat().st_size:>9,}  {path}")
    kept = f", which keeps your {', '.join(metadata.edits)}" if metadata.edits else ""
    print(f"{'':>9}  with {metadata.path}{kept}", flush=True)
