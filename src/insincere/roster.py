"""Hands members to the training workers until the budget or the member limit is reached."""

import math
import threading
import time
from collections import Counter
from concurrent.futures import Future
from dataclasses import asdict, dataclass, field
from functools import partial

from insincere.crew import Crew, JobFailed, Worker
from insincere.devices import Device
from insincere.jobs import Jobs
from insincere.member import Member, order_for
from insincere.plan import Load, Speed, choose_size, seconds_for_member
from insincere.recipe import Recipe, cells_of, recipe_for
from insincere.record import Record
from insincere.results import Results

CPU_TRIES = 3  # failures in a row, with nothing safer left to try


@dataclass
class Roster:
    jobs: Jobs
    crew: Crew
    record: Record
    results: Results
    load: Load
    workers: int
    features_ready: Future[bool]
    compile_seconds: float = 0.0
    taken: set[int] = field(default_factory=set)
    attempts: Counter[int] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def seconds_left(self) -> float:
        return self.record.budget.work_ends - time.monotonic()

    def serve(self, slot: int, device: Device) -> None:
        """Keep one device at work, stepping down to a safer way whenever a worker fails."""
        tries = 0
        while True:
            finished_before = len(self.results.members)
            try:
                with self.crew.hire(device.environment) as worker:
                    return self.work(slot, worker, device)
            except JobFailed as failure:
                tries = 1 if len(self.results.members) > finished_before else tries + 1
                problem = f"training failed on {device}: {failure}"
            if device.gpu is not None:
                device, tries = device.safer(), 0
                self.record.lose(f"{problem}; stepping down to {device}")
            elif tries < CPU_TRIES:
                self.record.lose(f"{problem}; trying again")
            else:
                return self.record.lose(f"{problem}; giving up on this worker")

    def work(self, slot: int, worker: Worker, device: Device) -> None:
        deadline = self.record.budget.work_ends
        with self.record.stage(f"start worker {slot + 1}", worker, deadline) as (stage, guard):
            worker.call(partial(self.jobs.load_framework, device), guard)
            stage.summary = str(device)
        if not self.features_ready.result():
            return
        settings = self.jobs.settings
        trial = recipe_for(settings, self.load.ideal, slot)
        speed = self.measure(slot, worker, device, trial)
        size = choose_size(settings, self.load, speed, self.seconds_left, self.workers)
        speeds = {trial.network: speed}
        while (index := self.take(slot, len(cells_of(settings, size)))) is not None:
            recipe, member = recipe_for(settings, size, index), None
            try:
                if recipe.network not in speeds and self.has_time_to_compile():
                    speeds[recipe.network] = self.measure(slot, worker, device, recipe)
                if recipe.network in speeds:
                    member = self.train(worker, device, index, recipe, speeds[recipe.network])
            finally:
                if member is None:
                    self.give_back(index)
            if member is None:
                return
            self.results.add_member(member, str(device), slot)
            speeds[recipe.network] = member.speed

    def has_time_to_compile(self) -> bool:
        return not self.results.members or self.seconds_left > 2 * self.compile_seconds

    def take(self, slot: int, cells: int) -> int | None:
        """The lowest free member, of the worker's own cell while any is left: that is compiled."""
        with self.lock:
            free = set(range(self.jobs.settings.members)) - self.taken
            own = {n for n in free if (n - slot) % cells == 0 and self.workers >= cells}
            if (index := min(own or free, default=None)) is not None:
                self.taken.add(index)
            return index

    def give_back(self, index: int) -> None:
        with self.lock:
            self.attempts[index] += 1  # a new seed, in case the old one led to NaN
            self.taken.remove(index)

    def measure(self, slot: int, worker: Worker, device: Device, recipe: Recipe) -> Speed:
        order, deadline = order_for(self.jobs.settings, recipe, 0), self.record.budget.work_ends
        with self.record.stage(f"measure worker {slot + 1}", worker, deadline) as (stage, guard):
            speed = worker.call(partial(self.jobs.measure, device, order), guard)
            rates = f"trains {speed.training:,.0f} and scores {speed.scoring:,.0f} rows a second"
            stage.summary = f"{recipe.network} {rates}"
        self.record.facts.setdefault("measured_speeds", []).append(asdict(speed))
        self.compile_seconds = max(self.compile_seconds, stage.seconds)
        return speed

    def train(
        self, worker: Worker, device: Device, index: int, recipe: Recipe, speed: Speed
    ) -> Member | None:
        """None if there is no time to start it."""
        settings, left = self.jobs.settings, self.seconds_left
        turns = math.ceil((settings.members - index) / self.workers)
        first = not self.results.members
        seconds = seconds_for_member(*self.load.seconds(recipe, speed), left, turns, first)
        if seconds is None:
            return None
        order = order_for(settings, recipe, index, speed, attempt=self.attempts[index])
        deadline = time.monotonic() + seconds
        with self.record.stage(f"member {index + 1}", worker, deadline) as (stage, guard):
            member = worker.call(partial(self.jobs.train, device, order), guard)
            stage.summary = f"{recipe.network} on {device}"
            if member.share_trained < 1:
                stage.summary += f", shortened to {member.share_trained:.0%} of its steps to fit"
        return member
