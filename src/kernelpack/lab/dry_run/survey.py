"""The two rehearsals behind a forecast: a small one for fixed costs, a larger one for the slope."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from insincere.devices import cpu_devices, gpu_devices
from insincere.inputs import find_inputs
from insincere.questions import read_questions
from insincere.recipe import Recipe, cells_of, ideal_size, recipe_for
from insincere.settings import resolve
from insincere.vector_files import find_vector_files
from kernelpack.kernel import bundle_kernel
from kernelpack.lab.dry_run.forecast import ensemble_for
from kernelpack.lab.dry_run.members import QUORA
from kernelpack.lab.dry_run.rehearsal import Rehearsal
from kernelpack.lab.dry_run.stages import Json, Scale
from kernelpack.lab.generated import write_generated

SMALL_ROWS, LARGE_ROWS, GENERATED_ROWS = 10_000, 350_000, 60_000
SMALL_BUDGET, LARGE_BUDGET = 50, 75
FILLER_WORDS, GLOVE_WORDS = 60_000, 2_196_017


def survey(
    chosen: Mapping[str, object],
    source: Path | None,
    train_rows: int | None,
    test_rows: int,
    scratch: Path,
) -> tuple[list[Json], Scale]:
    settings = resolve(chosen)
    bundle_kernel(chosen).write(kernel := scratch / "kernel.py")
    if source is None:
        write_generated(scratch / "generated", GENERATED_ROWS, 2, filler_words=FILLER_WORDS)
    inputs = find_inputs(source or scratch / "generated")
    if settings.members:
        find_vector_files(inputs.folder, settings)  # refuse before reading anything
    questions = read_questions(inputs, settings)
    rows = len(questions.labels)
    train_rows = train_rows or (rows if source else QUORA.positives + QUORA.negatives)
    scale = Scale(train_rows, round(train_rows * questions.labels.mean()), test_rows)
    if source is None:
        scale = replace(scale, vector_growth=GLOVE_WORDS / FILLER_WORDS)
    workers = len(gpu_devices(settings.members) or cpu_devices(settings.members))
    rehearsal = Rehearsal(kernel, inputs, questions, settings, scratch)

    def rehearse(rows: int, recipe: Recipe, budget: int) -> Json:
        print(f"rehearsing on {rows:,} rows, for up to {budget} s", file=sys.stderr, flush=True)
        network, members = recipe.network, min(settings.members, workers)
        changes = {"width": network.width, "projection": network.projection, "epochs": 1}
        changes |= {"batch": recipe.phases[-1].batch, "members": members, "budget": budget}
        # A sample would get the quick bag as its second cell, where the full size gets none.
        cell = {} if "bag" in cells_of(settings, ideal_size(train_rows)) else {"cell": network.cell}
        return rehearsal.run(rows, changes | {"negatives": recipe.negatives} | cell)

    recipe = recipe_for(settings, ideal_size(train_rows), 0)
    records = []
    if rows > 2 * SMALL_ROWS:
        records.append(rehearse(SMALL_ROWS, recipe, SMALL_BUDGET))
        if ensemble := ensemble_for(records[0], scale, settings, settings.budget):
            recipe = ensemble.recipe  # the network that would really be trained
    return [*records, rehearse(min(rows, LARGE_ROWS), recipe, LARGE_BUDGET)], scale
