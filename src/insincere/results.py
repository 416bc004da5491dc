"""The run folder: blended again and rewritten whenever a model finishes."""

import threading
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from insincere.ensemble import Blend, blend
from insincere.member import Member
from insincere.record import Record
from insincere.split import Scores, Split
from insincere.submission import csv_text, prediction_files, replace_files


@dataclass(frozen=True)
class Roll:
    split: Split
    labels: NDArray[np.int8]
    test_ids: list[str]


@dataclass
class Results:
    folder: Path
    record: Record
    roll: Roll | None = None
    linear: Scores | None = None
    members: list[Member] = field(default_factory=list)
    details: dict[int, dict[str, Any]] = field(default_factory=dict)  # of members, by index
    columns: dict[str, list[int]] = field(default_factory=dict)  # more of train_scores.csv
    history: list[dict[str, float]] = field(default_factory=list)
    published: Blend | None = None
    behind: bool = False  # a write failed, so the files lack something that is in hand
    lock: threading.Lock = field(default_factory=threading.Lock)

    def add_linear(self, scores: Scores) -> None:
        with self.lock:
            self.linear = scores
            self.publish()

    def add_member(self, member: Member, device: str, worker: int) -> None:
        with self.lock:
            self.members.append(member)
            self.details[member.order.index] = describe(member, device, worker)
            self.publish()

    def publish(self) -> None:
        assert self.roll
        settings, labels = self.record.settings, self.roll.labels
        if not (latest := blend(self.linear, self.members, labels[self.roll.split.held], settings)):
            return
        files = {"train_scores.csv": self.train_scores(latest)}
        try:
            replace_files(
                self.folder, files | prediction_files(self.roll.test_ids, latest, settings)
            )
        except OSError as error:
            if not self.behind:
                self.record.lose(f"the submission could not be replaced: {error}")
            self.behind = True
            return
        self.published, self.behind = latest, False
        self.history.append(
            {
                "members": latest.members,
                "seconds": self.record.budget.used,
                "holdout_f1": latest.holdout_f1,
            }
        )
        partly_watched = not all(member.order.watched for member in self.members)
        self.record.say(
            f"submission.csv: {makeup(latest)}; cut {latest.threshold:.3f}, "
            f"{np.mean(latest.scores.test >= latest.threshold):.1%} flagged, "
            f"held-out F1 {latest.holdout_f1:.4f}{' (watched members)' * partly_watched}"
        )
        # Should the supervisor be killed outright, this is the record that stands.
        self.write_record("degraded", finished=False)

    def train_scores(self, latest: Blend) -> str:
        assert self.roll
        split, scores = self.roll.split, latest.scores
        columns: dict[str, list[Any]] = {
            "row": split.judged.tolist(),
            "part": ["validation"] * len(split.held) + ["train"] * len(split.seen),
            "score": np.append(scores.held, scores.seen).tolist(),
        }
        return csv_text(columns | self.columns)

    def write_record(self, status: str, finished: bool) -> None:
        # A run that predicted nothing leaves an earlier run in the folder whole.
        earlier_run = not self.published and (self.folder / "submission.csv").exists()
        path = self.folder / ("last_attempt.json" if earlier_run else "run.json")
        text = self.record.json(status, {"finished": finished, **self.figures()})
        try:
            replace_files(self.folder, {path.name: text})
            if not earlier_run:
                (self.folder / "last_attempt.json").unlink(missing_ok=True)
        except OSError as error:
            self.record.say(f"{path.name} could not be written: {error}")

    def figures(self) -> dict[str, Any]:
        members = [self.details[index] for index in sorted(self.details)]
        speed = 0.0
        for worker in {member["worker"] for member in members}:
            own = [member for member in members if member["worker"] == worker]
            speed += sum(m["rows_trained"] for m in own) / sum(m["training_seconds"] for m in own)
        return {
            "threshold": self.published and self.published.threshold,
            "holdout_f1": self.published and self.published.holdout_f1,
            "linear_weight": self.published and self.published.linear_weight,
            "train_rows_per_second": speed,
            "members": members,
            "blends": self.history,
        }


def describe(member: Member, device: str, worker: int) -> dict[str, Any]:
    return {
        "index": member.order.index,
        "device": device,
        "worker": worker,
        "watched": member.order.watched,
        "network": asdict(member.order.recipe.network),
        "share_trained": member.share_trained,
        "schedule_reached": member.schedule_reached,
        "rows_trained": member.rows_trained,
        "training_seconds": member.training_seconds,
        "speed": asdict(member.speed),
        "epochs": member.epochs,
    }


def makeup(latest: Blend) -> str:
    networks = f"{latest.members} network{'s' * (latest.members != 1)}"
    if not latest.members:
        return "the linear model"
    return networks + (f" and {latest.linear_weight:.0%} linear" if latest.linear_weight else "")
