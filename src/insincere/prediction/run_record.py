"""The content of run.json. Keys that the first release lacked have defaults, so its runs open."""

import json
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

from insincere.data.sample_submission import SubmissionForm
from insincere.features.embeddings.coverage import Coverage
from insincere.training.member import Member
from insincere.training.plan import Speed
from timeguard import Problem
from timeguard.stage import StageRecord

FORMAT = 1
LIBRARIES = "tensorflow torch keras numpy pandas pyarrow scipy nltk scikit-learn"
LEFT_OUT_IF_UNKNOWN = ("data", "features", "coverage", "sentiment_lexicon", "peak_bytes", "model")


@dataclass(frozen=True)
class DataSummary:
    train_rows: int
    positives: int
    test_rows: int
    fingerprint: str


@dataclass(frozen=True)
class FeatureSummary:
    tokens: int
    words: int
    dimensions: int  # of all vector files together


@dataclass(frozen=True)
class MemberRecord:
    index: int
    device: str
    worker: int
    watched: bool
    network: dict[str, Any]
    share_trained: float
    schedule_reached: float
    rows_trained: int
    training_seconds: float
    speed: Speed
    epochs: list[dict[str, float]]
    recipe: dict[str, Any] = field(default_factory=dict)  # what the settings on `auto` became
    last_rate_share: float | None = None
    fold: str | None = None

    @classmethod
    def of(
        cls, member: Member, index: int, device: str, worker: int, fold: str | None
    ) -> "MemberRecord":
        recipe = member.job.recipe
        return cls(
            index=index,
            device=device,
            worker=worker,
            watched=member.job.validated,
            network=recipe.model.as_json(),
            share_trained=member.share_trained,
            schedule_reached=member.schedule_reached,
            rows_trained=member.rows_trained,
            training_seconds=member.training_seconds,
            speed=member.speed,
            epochs=member.epochs,
            recipe=recipe.values._asdict(),
            last_rate_share=member.last_rate_share,
            fold=fold,
        )


@dataclass(frozen=True)
class BlendRecord:
    members: int
    seconds: float
    holdout_f1: float
    holdout_score: float | None = None


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


@dataclass(kw_only=True)
class RunRecord:
    """docs/run-folder.md explains each key."""

    format: int = FORMAT
    status: str
    finished: bool = True
    problems: list[str]
    failures: list[Problem] = field(default_factory=list)
    stopped_by: Problem | None = None
    seconds: float
    metric: str = "f1"
    threshold: float | None
    validation_threshold: float | None = None
    test_share: float | None = None
    holdout_f1: float | None = None
    holdout_score: float | None = None
    linear_weight: float | None = None
    encoder_shares: dict[str, float] = field(default_factory=dict)
    stopped_early: bool = False
    folds: list[str] = field(default_factory=list)
    train_rows_per_second: float = 0.0
    members: list[MemberRecord]
    blends: list[BlendRecord] = field(default_factory=list)
    stages: list[StageRecord]
    measured_speeds: list[Speed] = field(default_factory=list)
    settings: dict[str, Any]
    preset: str = "default"
    source_hash: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    cores: int = 1
    devices: list[str] = field(default_factory=list)
    data: DataSummary | None = None
    label_names: tuple[str, str] = ("0", "1")
    submission: SubmissionForm | None = None
    features: FeatureSummary | None = None
    coverage: Coverage | None = None
    sentiment_lexicon: str | None = None
    peak_bytes: int | None = None
    model: str | None = None

    @classmethod
    def begin(cls, settings: dict[str, Any], preset: str, source_hash: str) -> "RunRecord":
        return cls(
            status="complete", problems=[], seconds=0.0, threshold=None, members=[], stages=[],
            settings=settings, preset=preset, source_hash=source_hash, versions=versions(),
        )  # fmt: skip

    def set_problems(self, problems: list[Problem]) -> None:
        self.failures, self.problems = problems, [problem.message for problem in problems]
        self.status = "degraded" if problems else "complete"

    def set_members(self, members: list[MemberRecord]) -> None:
        self.members = sorted(members, key=lambda member: member.index)
        self.train_rows_per_second = 0.0
        for worker in {member.worker for member in members}:
            own = [member for member in members if member.worker == worker]
            seconds = sum(member.training_seconds for member in own)
            self.train_rows_per_second += sum(member.rows_trained for member in own) / seconds

    def as_dict(self) -> dict[str, Any]:
        content = asdict(self).items()
        return {
            k: value for k, value in content if value is not None or k not in LEFT_OUT_IF_UNKNOWN
        }

    def as_json(self) -> str:
        return json.dumps(self.as_dict(), indent=1) + "\n"
