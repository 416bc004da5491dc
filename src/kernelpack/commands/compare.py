"""Train presets or settings on the same folds and seeds, and say which differences are real.

Run the same command again to resume an interrupted comparison.
"""

import argparse
from pathlib import Path

from insincere.settings import add_setting_arguments, chosen_settings
from kernelpack.errors import KernelpackError
from kernelpack.lab.compare.arms import parse_arms


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arm = "a preset, settings or both, as in 'gru width=32'; default: lstm multitask transfer"
    parser.add_argument("arms", nargs="*", metavar="ARM", help=arm)
    parser.add_argument("--input", type=Path, metavar="DIR", required=True)
    parser.add_argument("--output", type=Path, metavar="DIR", default=Path("runs/comparison"))
    parser.add_argument("--folds", type=int, default=5, help="default: 5")
    parser.add_argument("--seeds", type=int, default=1, help="repeats of every fold; default: 1")
    add_setting_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    arms = parse_arms(arguments.arms, chosen_settings(arguments))
    if arguments.folds < 2 or arguments.seeds < 1:
        raise KernelpackError("a comparison needs 2 or more folds and 1 or more seeds")

    from insincere.inputs import find_inputs
    from insincere.questions import read_questions
    from kernelpack.lab.compare import summary
    from kernelpack.lab.compare.experiment import Experiment

    inputs, output = find_inputs(arguments.input), arguments.output
    questions = read_questions(inputs, arms[0].settings)
    outcomes = Experiment(inputs, questions, arms, arguments.folds, arguments.seeds, output).run()
    figures = summary.summarize(arms, outcomes, arguments.folds, questions)
    summary.save(output, figures, arms, outcomes)
    print(f"\n{summary.as_text(figures)}\n\nSaved in {output}; `kernelpack report` draws it.")
    return 0
