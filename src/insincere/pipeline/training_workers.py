"""Keeps a worker on each device busy with the scheduler's tasks, and replaces one that fails."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from insincere.errors import UserError
from insincere.pipeline import network_jobs
from insincere.pipeline.failures import go_on_despite
from insincere.pipeline.fallback import Fallback
from insincere.pipeline.fit import Fit
from insincere.pipeline.scheduler import Measure, Scheduler, Slot, Train, Wait
from insincere.pipeline.stage_runner import StageRunner
from insincere.training.devices import Device, cpu_devices, gpu_devices
from insincere.training.gains import Gains
from insincere.training.member import Member
from insincere.training.plan import Speed
from timeguard import Cause, JobFailed, Problem, Supervisor
from timeguard.pool import Worker

START, MEASURE, MEMBER = "start", "measure", "member"  # the kinds of their stages
WAITING_SECONDS = 0.05


def choose_devices(limit: int, supervisor: Supervisor) -> list[Device]:
    try:
        if gpus := gpu_devices(limit):
            return gpus
        supervisor.log.say("no GPU found, so the networks run on the CPU")
    except UserError as failure:
        supervisor.add_problem(Problem(f"{failure}; falling back to CPU", Cause.MACHINE))
    return cpu_devices(limit)


def start_framework(
    supervisor: Supervisor, worker: Worker, number: int, fallback: Fallback
) -> bool:
    """False if the GPU cannot be seen, which no other precision would cure."""
    name, device = f"start worker {number + 1}", fallback.device
    try:
        with supervisor.stage(name, START, worker, supervisor.budget.work_ends) as (stage, guard):
            worker.call(partial(network_jobs.load_framework, device), guard, device.gpu is not None)
            stage.summary = str(device)
    except JobFailed as failure:
        if failure.problem.cause is not Cause.INPUT:
            raise
        # The framework has given its reason on stderr.
        supervisor.add_problem(worker.fault(f"{failure.problem.message}; {fallback.without_gpu()}"))
        return False
    return True


@dataclass
class TrainingWorkers:
    runner: StageRunner
    fits: Sequence[Fit]
    devices: Sequence[Device]
    features_ready: Callable[[], bool]  # waits for them, and says whether there are any
    on_member: Callable[[Slot, Member, str, int], None]  # also given the device and the worker
    measured_speeds: list[Speed] = field(default_factory=list)

    @property
    def supervisor(self) -> Supervisor:
        return self.runner.supervisor

    def run(
        self, slots: Sequence[Slot], gains_of: Callable[[int], Gains | None] | None = None
    ) -> None:
        self.scheduler = Scheduler(slots, len(self.devices), gains_of)
        for thread in [self.runner.in_thread(self.serve, *one) for one in enumerate(self.devices)]:
            thread.result()

    def serve(self, number: int, best: Device) -> None:
        fallback = Fallback(best)
        while self.scheduler.has_work:
            device = fallback.device
            try:
                with self.supervisor.pool.worker(device.environment) as worker:
                    started = start_framework(self.supervisor, worker, number, fallback)
                    if started and self.work(worker, number, fallback):
                        return
                problem = None
            except JobFailed as failure:
                problem = failure.problem.within(f"training failed on {device}: ")
            slot = self.scheduler.failed(number)
            if problem and not self.recover(problem, slot, fallback, best):
                return

    def recover(
        self, problem: Problem, slot: Slot | None, fallback: Fallback, best: Device
    ) -> bool:
        """Whether this worker should be started again."""
        next_step = fallback.after(problem.cause)
        if not next_step and problem.exception == FloatingPointError.__name__:
            problem = replace(problem, cause=Cause.BUG)  # no seed and no precision has cured it
        if next_step:
            self.supervisor.add_problem(problem.within(after=f"; {next_step}"))
        elif problem.cause is Cause.MACHINE or slot is None:
            go_on_despite(problem, "giving up on this worker", self.supervisor)
            return False
        else:
            go_on_despite(problem, f"training no more {slot.cell} networks", self.supervisor)
            self.scheduler.drop(slot.cell)
            fallback.move_to(best)
        return True

    def work(self, worker: Worker, number: int, fallback: Fallback) -> bool:
        """True when all is done, and False when the worker should return to a better device."""
        device, budget = fallback.device, self.supervisor.budget
        if not self.features_ready():
            return True
        while task := self.scheduler.next_task(number, budget.work_ends - time.monotonic()):
            if isinstance(task, Wait):
                if self.supervisor.stopped_by:
                    break
                time.sleep(WAITING_SECONDS)
            elif isinstance(task, Measure):
                self.measure(worker, number, device, task)
            else:
                self.train(worker, number, device, task)
                fallback.after_member()
                if fallback.device != device:
                    return False
        return True

    def measure(self, worker: Worker, number: int, device: Device, task: Measure) -> None:
        job = partial(network_jobs.measure, self.fits[task.slot.fit].task, device, task.recipe)
        name, deadline = f"measure worker {number + 1}", self.supervisor.budget.work_ends
        with self.supervisor.stage(name, MEASURE, worker, deadline) as (stage, guard):
            speed = worker.call(job, guard, reports_steadily=device.gpu is not None)
            rates = f"trains {speed.training:,.0f} and scores {speed.scoring:,.0f} rows a second"
            stage.summary = f"{task.recipe.model} {rates}"
        self.measured_speeds.append(speed)
        self.scheduler.measured(number, task, speed, stage.seconds)

    def train(self, worker: Worker, number: int, device: Device, task: Train) -> None:
        fit = self.fits[task.slot.fit]
        job = partial(network_jobs.train, fit.task, device, task.job)
        name = f"member {task.slot.member + 1}" + f", fold {fit.fold_name}" * (
            fit.fold_name is not None
        )
        deadline = time.monotonic() + task.seconds
        with self.supervisor.stage(name, MEMBER, worker, deadline) as (stage, guard):
            member = worker.call(job, guard, reports_steadily=True)
            stage.summary = f"{task.job.recipe.model} on {device}"
            if member.share_trained < 1:
                stage.summary += (
                    f", shortened to {min(member.share_trained, 0.99):.0%} of its steps"
                )
        self.on_member(task.slot, member, str(device), number)  # first, as the gains include it
        self.scheduler.trained(number, task, member.speed)
