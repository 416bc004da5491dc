"""Seeded runs of the built kernel, over random budgets and faults, with more work than time."""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.faults import FAULTS, Trial
from kernelpack.kernel import bundle_kernel
from kernelpack.lab.generated import write_generated


def soak(kernel: Path, data: Path, place: Path, seed: int) -> tuple[str, list[str]]:
    chance = random.Random(seed)
    fault, budget = list(FAULTS)[seed % len(FAULTS)], round(chance.uniform(6, 28), 1)
    when = chance.uniform(0.2, 2.5 if chance.random() < 0.35 else 0.85 * budget)
    options = ["--set=members=1000", "--set=min_gain=0", f"--set=seed={seed}"]
    trial = Trial(kernel, data, place, budget, options).run(fault, when)
    broken = trial.broken_promises()
    status = trial.record["status"] if (trial.output / "run.json").exists() else "no record"
    print(
        f"seed {seed:2}: {fault:18} at {when:4.1f} s,",
        f"took {trial.seconds:4.1f} of {budget:4.1f} s, exit {trial.process.returncode}, {status}",
        *broken, trial.log if broken else "", flush=True,
    )  # fmt: skip
    return status, broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        bundle_kernel({}).write(kernel := scratch / "kernel.py")
        write_generated(data := scratch / "data", 8000, 3000)
        outcomes = [soak(kernel, data, scratch / str(seed), seed) for seed in seeds]
    failures = sum(bool(broken) for _, broken in outcomes)
    statuses = dict(Counter(status for status, _ in outcomes))
    print(f"{len(outcomes)} runs, {failures} with a broken promise; {statuses}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
