"""Blends again and rewrites the run's files whenever a model finishes."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from insincere.pipeline.fit import Fit
from insincere.pipeline.model_saver import model_of
from insincere.pipeline.run import Run
from insincere.pipeline.scheduler import Slot
from insincere.prediction.metrics import METRIC_TITLES
from insincere.prediction.outcome import (
    Outcome,
    outcome_of,
    score_tables,
    stacked,
)
from insincere.prediction.run_record import BlendRecord
from insincere.prediction.saved_model import SavedModel
from insincere.prediction.submission import csv_text, prediction_files
from insincere.training.member import Member


@dataclass
class Publisher:
    run: Run
    fits: Sequence[Fit]
    unknown_words: NDArray[np.int16] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def add_member(self, slot: Slot, member: Member, device: str, worker: int) -> None:
        with self.lock:
            self.fits[slot.fit].add(member, slot.member * len(self.fits) + slot.fit, device, worker)
            self.run.record.set_members([record for fit in self.fits for record in fit.records])
            self.publish()

    def publish(self) -> None:
        first, settings = self.fits[0], self.run.settings
        blends = [blend for fit in self.fits if (blend := fit.blend())]
        if len(blends) == len(self.fits):
            outcome = outcome_of(
                blends, first.splits, first.labels, first.data.form.metric, settings.cut
            )
            model = (
                model_of(self.fits, outcome, self.run.record.source_hash)
                if settings.save_model
                else None
            )
            self.write(outcome, self.files(outcome), model)

    def write(self, outcome: Outcome, files: dict[str, str], model: SavedModel | None) -> None:
        run, decision, data = self.run, outcome.decision, self.fits[0].data
        figures, metric = decision.figures, data.form.metric
        latest = BlendRecord(
            outcome.networks, run.supervisor.budget.used, figures["f1"], figures[metric]
        )
        written = run.publish(
            files,
            threshold=decision.threshold,
            validation_threshold=decision.validation_threshold,
            test_share=decision.test_share,
            holdout_f1=figures["f1"],
            holdout_score=figures[metric],
            linear_weight=outcome.linear_share,
            encoder_shares=outcome.encoder_shares,
            blends=[*run.record.blends, latest],
        )
        if not written:
            run.retry_publishing = partial(self.write, outcome, files, model)
            return
        run.say(f"submission.csv: {self.described(outcome)}")
        if model:
            run.saver.save(model, len(data.questions.ids))

    def files(self, outcome: Outcome) -> dict[str, str]:
        first, decision, id_column = self.fits[0], outcome.decision, self.run.settings.id_column
        questions = first.data.questions
        validation = outcome.validation_rows, outcome.validation_scores, decision.validation_flags
        trained = first.split, outcome.blends[0], decision.validation_threshold
        tables = score_tables(*validation, *trained, self.unknown_words)
        files = {"train_scores.csv": csv_text(stacked(tables))}
        if outcome.out_of_fold is not None:
            ids = {id_column: questions.ids[: len(first.labels)]}
            files["oof_scores.csv"] = csv_text(ids | outcome.out_of_fold)
        return files | prediction_files(
            questions.test_ids,
            decision.test_scores,
            decision.threshold,
            first.data.form,
            first.data.submission_order,
            id_column,
        )

    def described(self, outcome: Outcome) -> str:
        decision, first = outcome.decision, self.fits[0]
        form, models = first.data.form, "the linear model"
        if outcome.networks:
            models = f"{outcome.networks} network{'s' * (outcome.networks != 1)}"
            if len(shares := outcome.encoder_shares) > 1:
                models += f" ({', '.join(f'{one:.0%} {cell}' for cell, one in shares.items())})"
            models += f" and {outcome.linear_share:.0%} linear" * bool(outcome.linear_share)
        flagged = np.mean(decision.test_scores >= decision.threshold)
        content = f"threshold {decision.threshold:.3f}, {flagged:.1%} flagged"
        rows = "validation" if outcome.out_of_fold is None else "out-of-fold"
        text = f"{models}; {'probabilities' if form.wants_probabilities else content}, "
        text += f"{rows} {METRIC_TITLES[form.metric]} {decision.figures[form.metric]:.4f}"
        if outcome.out_of_fold is None and not all(
            member.job.validated for member in first.members
        ):
            text += " (without the networks that trained on those rows)"
        if decision.test_share is not None:
            text += (
                f"; the test rows look {decision.test_share:.1%} positive where training has "
                f"{first.labels[outcome.validation_rows].mean():.1%}, "
                "so scores and threshold are adjusted"
            )
        return text
