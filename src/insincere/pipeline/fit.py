"""One split with the models trained on it. A run has one fit, or one for each fold."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from insincere.data.folds import Splits
from insincere.data.labels import LabelArray
from insincere.data.split import Split
from insincere.models.linear_weights import LinearModel
from insincere.pipeline.stage import Task
from insincere.pipeline.stage_runner import StageRun, StageRunner, with_sources
from insincere.pipeline.stages import LINEAR, READ, SPLIT, Data
from insincere.prediction.blend import Blend, blend, gains_from
from insincere.prediction.run_record import MemberRecord
from insincere.training.gains import Gains
from insincere.training.member import Member, trial_size
from insincere.training.plan import Workload


@dataclass(eq=False)
class Fit:
    task: Task  # its `part` is the number of the split, and its sources are all of `runs`
    runs: list[StageRun]
    members: list[Member] = field(default_factory=list)
    records: list[MemberRecord] = field(default_factory=list)

    @classmethod
    def start(cls, runner: StageRunner, task: Task, runs: list[StageRun], number: int) -> "Fit":
        """Starts the linear model. `runs` are the features and a finished split."""
        folds = with_sources(task, runs).load(SPLIT).fold_names
        name = f"linear, fold {folds[number]}" if folds else "linear"
        runs = [*runs, runner.start(LINEAR, task, number, runs, name)]
        return cls(with_sources(replace(task, part=number), runs), runs)

    def wait_for_linear(self) -> None:
        self.runs[-1].ended.result()

    @cached_property
    def data(self) -> Data:
        return self.task.load(READ)

    @cached_property
    def splits(self) -> Splits:
        return self.task.load(SPLIT)

    @property
    def split(self) -> Split:
        split: Split = self.splits.splits[self.task.part]
        return split

    @property
    def fold_name(self) -> str | None:
        return self.splits.fold_names[self.task.part] if self.splits.fold_names else None

    @property
    def labels(self) -> LabelArray:
        return self.data.questions.labels

    @property
    def linear(self) -> LinearModel | None:
        return next(iter(self.task.load_all(LINEAR)), None)

    @property
    def workload(self) -> Workload:
        split, labels = self.split, self.labels[self.split.labelled]
        scored = len(split.validation) + len(split.fold) + len(split.test)
        return Workload(int(labels.sum()), int((labels == 0).sum()), scored)

    def add(self, member: Member, index: int, device: str, worker: int) -> None:
        self.members.append(member)
        self.records.append(MemberRecord.of(member, index, device, worker, self.fold_name))

    def blend(self) -> Blend | None:
        return self.blend_of(self.members)

    def gains(self) -> Gains | None:
        """From the trial alone, because which later members have finished is up to the clock."""
        size = trial_size(self.task.settings)
        trial = self.blend_of([member for member in self.members if member.job.index < size])
        return gains_from(trial, self.labels[self.split.validation]) if trial else None

    def blend_of(self, members: list[Member]) -> Blend | None:
        linear = self.split.scores(model.logits) if (model := self.linear) else None
        settings = replace(self.task.settings, metric=self.data.form.metric)
        return blend(linear, members, self.labels[self.split.validation], settings)
