"""The kernel's own scheduler, on the simulated clock of a dry run."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insincere.models.recipe import FULL, SMALL
from insincere.pipeline.fallback import Fallback
from insincere.pipeline.scheduler import Measure, Scheduler, Train, slots_in_rounds
from insincere.settings import Settings
from insincere.training.devices import Device
from insincere.training.plan import Speed, Workload, affordable_defaults
from kernelpack.lab.dry_run.members import QUORA, plan_ensemble, workloads
from timeguard import Cause

SAMPLE = Workload(positives=1800, negatives=27_000, scored=12_000)
SPEED = Speed(5000, 30_000, 64, "gru")
GPU = Device("T4", 2, "0", half_precision=True, cudnn=True)


def on_two_t4s(chosen, step_seconds, seconds):
    speed = Speed(512 / step_seconds, 4 * 512 / step_seconds, width=256)
    return plan_ensemble(
        chosen, workloads(chosen, QUORA, chosen.folds), [speed], seconds, workers=2
    )


def test_a_small_set_keeps_its_network_however_short_the_time():
    assert affordable_defaults(Settings(), SAMPLE, SPEED, seconds=3, workers=2) == SMALL


def test_a_size_that_was_asked_for_is_never_narrowed():
    assert on_two_t4s(Settings(), 1, seconds=600).members[0].recipe.values.width < FULL.width
    assert on_two_t4s(Settings(size="full"), 1, seconds=600).members[0].recipe.values == FULL


@settings(max_examples=25)
@given(st.floats(0.005, 0.25))
def test_the_full_size_plan_matches_the_leaders_on_two_simulated_t4s(step_seconds):
    ensemble = on_two_t4s(Settings(), step_seconds, seconds=6600)
    assert min(member.recipe.model.width for member in ensemble.members) >= 128
    assert sum(member.share > 0.75 for member in ensemble.members) >= 10
    assert ensemble.seconds <= 6600


@settings(max_examples=25)
@given(st.floats(120, 7000), st.floats(0.01, 0.3))
def test_more_work_than_time_uses_most_of_it(seconds, step_seconds):
    ensemble = on_two_t4s(Settings(members=300), step_seconds, seconds)
    assert 0.87 * seconds <= ensemble.seconds <= seconds


@settings(max_examples=25)
@given(st.floats(400, 7000), st.integers(2, 7))
def test_every_fold_gets_a_network_before_any_gets_a_second(seconds, folds):
    fits = [member.fit for member in on_two_t4s(Settings(folds=folds), 0.1, seconds).members]
    assert sorted(fits[:folds]) == list(range(folds))
    assert max(Counter(fits).values()) - min(Counter(fits).values()) <= 1


def next_training(scheduler, worker=0):
    while isinstance(task := scheduler.next_task(worker, 1000), Measure):
        scheduler.measured(worker, task, SPEED, seconds=1)
    return task


def test_members_take_the_encoders_in_turn():
    ensemble = plan_ensemble(Settings(cell="gru,lstm,cnn", members=4), [SAMPLE], [SPEED], 1000, 1)
    assert [member.recipe.model.cell for member in ensemble.members] == [
        "gru",
        "lstm",
        "cnn",
        "gru",
    ]


def test_a_failed_member_comes_back_with_another_seed_unless_its_encoder_is_dropped():
    scheduler = Scheduler(slots_in_rounds(Settings(cell="gru,cnn", members=2), [SAMPLE]), workers=1)
    first = next_training(scheduler)
    assert scheduler.failed(0) == first.slot
    again = next_training(scheduler)
    assert again.slot == first.slot
    assert again.job.seed(0) != first.job.seed(0)
    scheduler.drop(scheduler.failed(0).cell)
    assert isinstance(other := next_training(scheduler), Train)
    assert other.job.recipe.model.cell == "cnn"


def ways_after(events):
    fallback, ways = Fallback(GPU), []
    for event in events.split():
        alive = (
            fallback.after_member() or True if event == "member" else fallback.after(Cause(event))
        )
        device = fallback.device
        way = "float16" if device.half_precision else "cuDNN" if device.cudnn else "plain"
        ways.append(("cpu" if device.gpu is None else way) if alive else "end")
    return " ".join(ways)


@pytest.mark.parametrize(
    ("events", "ways"),
    [
        ("machine member " * 3, "float16 " * 6),
        ("machine " * 9, "float16 cuDNN cuDNN plain plain cpu cpu cpu end"),
        ("machine machine member member", "float16 cuDNN cuDNN cuDNN"),
        ("member machine machine machine member", "float16 float16 float16 cuDNN float16"),
        ("bug bug bug", "cuDNN plain end"),
    ],
)
def test_a_gpu_is_given_up_only_when_faults_come_in_a_row(events, ways):
    assert ways_after(events) == ways.strip()
