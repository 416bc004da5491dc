"""Decides what each training worker does next. It runs nothing, so a dry run can play it too."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from insincere.models.recipe import ModelConfig, Recipe, SizeDefaults, defaults_for, recipe_for
from insincere.settings import Settings
from insincere.training.gains import Gains, worth_training
from insincere.training.member import TrainingJob, trial_size
from insincere.training.plan import Speed, Workload, affordable_defaults, seconds_for_member

COMPILE_SLACK = 2  # another encoder is compiled only with this many times that cost left
AMPLE_ROUNDS = 10  # with time for this many more members, a worker can afford to wait for one


class Slot(NamedTuple):
    """A member that has yet to be trained."""

    fit: int
    member: int  # among the members of that fit
    settings: Settings
    workload: Workload

    @property
    def ideal(self) -> SizeDefaults:
        return defaults_for(self.settings, self.workload.rows)

    @property
    def cell(self) -> str:
        cells = self.ideal.cells
        return cells[self.member % len(cells)]

    @property
    def is_trial(self) -> bool:
        return self.member < trial_size(self.settings)


class Measure(NamedTuple):
    slot: Slot
    recipe: Recipe


class Train(NamedTuple):
    slot: Slot
    job: TrainingJob
    seconds: float


class Wait:
    """What comes next depends on a member that another worker is training. Ask again soon."""


@dataclass
class WorkerState:
    slot: Slot | None = None
    speeds: dict[ModelConfig, Speed] = field(default_factory=dict)  # of what it has compiled
    defaults: dict[Settings, SizeDefaults] = field(default_factory=dict)


def slots_in_rounds(settings: Settings, workloads: Sequence[Workload]) -> list[Slot]:
    """Every fold gets a member before any gets a second, and all may get equally many."""
    rounds = math.ceil(settings.members / len(workloads))
    return [
        Slot(fit, index, settings, workload)
        for index in range(rounds)
        for fit, workload in enumerate(workloads)
    ]


class Scheduler:
    """The `slots` are trained in order, until `gains_of` a fit tells which members pay most."""

    def __init__(
        self,
        slots: Sequence[Slot],
        workers: int,
        gains_of: Callable[[int], Gains | None] | None = None,
    ) -> None:
        self.waiting, self.workers, self.gains_of = list(slots), workers, gains_of
        self.most = Counter(slot.fit for slot in slots)  # members, by fit
        self.states: dict[int, WorkerState] = defaultdict(WorkerState)
        self.attempts: Counter[Slot] = Counter()
        self.finished: list[Slot] = []
        self.gains: dict[tuple[int, int], float] = {}  # by fit and member
        self.member_seconds: dict[str, float] = {}  # by encoder
        self.dropped: set[str] = set()
        self.compile_seconds = 0.0
        self.lock = threading.Lock()

    @property
    def running(self) -> list[Slot]:
        return [state.slot for state in self.states.values() if state.slot]

    @property
    def has_work(self) -> bool:
        """Now, or perhaps once a trial has ended."""
        with self.lock:
            return bool(self.waiting or self.undecided_fits())

    @property
    def ran_out_of_gains(self) -> bool:
        """Whether it has ended with members to spare, and neither for time nor for a failure."""
        has_sound_encoder = any(slot.cell not in self.dropped for slot in self.finished)
        has_spare = len(self.finished) < self.most.total()
        return bool(self.gains) and has_sound_encoder and has_spare and not self.waiting

    def next_task(self, worker: int, seconds_left: float) -> Measure | Train | Wait | None:
        """None when the worker has nothing more to do."""
        with self.lock:
            state = self.states[worker]
            if not state.slot:
                ready = self.ready(seconds_left)
                if not ready:
                    return Wait() if self.waiting or self.undecided_fits() else None
                state.slot = self.best_of(ready)
                self.waiting.remove(state.slot)
            if (task := self.task_for(state, state.slot, seconds_left)) is None:
                self.give_back(state)
            return task

    def undecided_fits(self) -> set[int]:
        """Those whose later members depend on a trial that is still going on."""
        if not self.gains_of:
            return set()
        trials = [slot for slot in self.waiting + self.running if slot.is_trial]
        return {slot.fit for slot in trials if self.most[slot.fit] > trial_size(slot.settings)}

    def ready(self, left: float) -> list[Slot]:
        """With ample time, later members wait for the whole trial, so that a seed repeats."""
        rounds = min(math.ceil(len(self.waiting) / self.workers) + 1, AMPLE_ROUNDS)
        is_ample = left > rounds * max(self.member_seconds.values(), default=0)
        undecided = self.undecided_fits() if is_ample else set()
        return [slot for slot in self.waiting if slot.is_trial or slot.fit not in undecided]

    def best_of(self, slots: list[Slot]) -> Slot:
        """In the fit that has the fewest members, the one that adds most for each second."""
        if not self.gains:
            return slots[0]
        begun = Counter(slot.fit for slot in self.finished + self.running)

        def rank(slot: Slot) -> tuple[int, float]:
            gain = self.gains.get((slot.fit, slot.member), math.inf)
            return begun[slot.fit], -gain / self.member_seconds.get(slot.cell, 1)

        return min(slots, key=rank)

    def plan_again(self, tried: Slot) -> None:
        """Replace the waiting members of that slot's fit by those that pay most."""
        fit, settings = tried.fit, tried.settings
        if not (gains := self.gains_of and self.gains_of(fit)):
            return
        planned = worth_training(
            gains, tried.ideal.cells, trial_size(settings), self.most[fit], settings.min_gain
        )
        self.gains |= {(fit, member): gain for member, gain in planned.items()}
        begun = {slot.member for slot in self.finished + self.running if slot.fit == fit}
        slots = [tried._replace(member=member) for member in planned if member not in begun]
        slots = [slot for slot in slots if slot.cell not in self.dropped]
        others = [slot for slot in self.waiting if slot.fit != fit]
        self.waiting = others + slots[: self.most[fit] - len(begun)]

    def task_for(self, state: WorkerState, slot: Slot, left: float) -> Measure | Train | None:
        settings = slot.settings
        if settings not in state.defaults:
            trial = recipe_for(settings, slot.ideal, slot.cell)
            if not (speed := state.speeds.get(trial.model)):
                return Measure(slot, trial)
            state.defaults[settings] = affordable_defaults(
                settings, slot.workload, speed, left, self.workers
            )
        recipe = recipe_for(settings, state.defaults[settings], slot.cell)
        first = all(other.fit != slot.fit for other in self.finished)
        if not (speed := state.speeds.get(recipe.model)):
            has_time = first or left > COMPILE_SLACK * self.compile_seconds
            return Measure(slot, recipe) if has_time else None
        if slot.member == 0:  # leave the other folds' first members their share
            left /= math.ceil((1 + sum(other.member == 0 for other in self.waiting)) / self.workers)
        members_left = math.ceil((1 + len(self.waiting)) / self.workers)
        seconds = seconds_for_member(
            *slot.workload.seconds(recipe, speed), left, members_left, first
        )
        self.member_seconds[slot.cell] = sum(slot.workload.seconds(recipe, speed))
        job = TrainingJob(slot.member, recipe, speed, self.attempts[slot])
        return None if seconds is None else Train(slot, job, seconds)

    def measured(self, worker: int, task: Measure, speed: Speed, seconds: float) -> None:
        with self.lock:
            self.states[worker].speeds[task.recipe.model] = speed
            self.compile_seconds = max(self.compile_seconds, seconds)

    def trained(self, worker: int, task: Train, speed: Speed) -> None:
        with self.lock:
            self.states[worker].slot = None
            self.states[worker].speeds[task.job.recipe.model] = speed
            self.finished.append(slot := task.slot)
            if slot.is_trial:
                self.plan_again(slot)

    def failed(self, worker: int) -> Slot | None:
        """The worker's process is gone. Returns the member that it had, which waits again."""
        with self.lock:
            state = self.states.pop(worker, WorkerState())
            if slot := state.slot:
                self.attempts[slot] += 1
                self.give_back(state)
            return slot

    def drop(self, cell: str) -> None:
        with self.lock:
            self.dropped.add(cell)
            self.waiting = [slot for slot in self.waiting if slot.cell != cell]
            for slot in {slot.fit: slot for slot in self.finished}.values():
                self.plan_again(slot)  # its places go to the other encoders

    def give_back(self, state: WorkerState) -> None:
        if state.slot:
            self.waiting.insert(0, state.slot)
        state.slot = None
