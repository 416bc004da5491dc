"""Score against time: the default recipe at several budgets, beside the plain recipes."""

import argparse
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.measure import Measurement, answers_for, hardware, kernel, notebook
from kernelpack.lab.tables import table

Runs = dict[str, list[Measurement]]
FIGURES = ("average_precision", "f1", "best_f1")


def point(runs: list[Measurement]) -> tuple[float, float]:
    return mean(run.seconds for run in runs), mean(run.scores[FIGURES[0]] for run in runs)


def row(name: str, runs: list[Measurement]) -> list[str]:
    members = mean(len(run.record.get("members", [])) for run in runs)
    scores = [f"{mean(run.scores[figure] for run in runs):.3f}" for figure in FIGURES]
    each = ", ".join(f"{run.scores[FIGURES[0]]:.3f}" for run in runs)
    return [name, f"{point(runs)[0]:.0f}", f"{members:.0f}" if members else "", *scores, each]


def plot(ours: Runs, theirs: Runs, path: Path) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*map(point, ours.values()), strict=True), "o-", label="default recipe")
    axes.plot(*zip(*map(point, theirs.values()), strict=True), "s", c="grey", label="plain recipes")
    for name, runs in theirs.items():
        axes.annotate(name, point(runs), (-6, 5), textcoords="offset points", ha="right")
    axes.set(xscale="log", xlabel="seconds, whole process", ylabel="average precision")
    axes.set_xticks(ticks := [5, 10, 20, 50, 100, 200, 500], [str(tick) for tick in ticks])
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(0.12)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a sample with its answers.csv")
    parser.add_argument("--budgets", nargs="+", default=["30", "150"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--against", nargs="*", default=["tfidf", "multitask", "gru", "winner"])
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    if not answers_for(folder := arguments.folder):
        parser.error(f"{folder} has no answers.csv")
    print(hardware(), flush=True)
    seeds = [f"--set=seed={seed}" for seed in range(arguments.seeds)]
    ours = {
        f"default, budget {budget}": [kernel(folder, "--budget", budget, seed) for seed in seeds]
        for budget in arguments.budgets
    }
    theirs = {name: [notebook(folder, name)] for name in arguments.against}
    heading = ["recipe", "seconds", "members", "AP", "F1", "best F1", "AP by seed"]
    print(table(heading, [row(name, runs) for name, runs in (theirs | ours).items()]))
    if arguments.plot:
        plot(ours, theirs, arguments.plot)


if __name__ == "__main__":
    main()
