"""Which members are trained once the first ones have been validated, on a simulated clock."""

import heapq
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insincere.pipeline.scheduler import Measure, Scheduler, Train, Wait, slots_in_rounds
from insincere.settings import Settings
from insincere.training.gains import Gains
from insincere.training.plan import Speed, Workload

SAMPLE = Workload(positives=1800, negatives=27_000, scored=12_000)
EVEN = {"gru": 0.45, "bag": 0.45}


def played(
    weights, noise, seconds=10**6, speeds=(5000, 5000), workers=2, folds=1, broken=None, **chosen
):
    """A member of 5,000 rows a second takes about 16 s."""
    finished, waits, speed_of = [], [], dict(zip(("gru", "bag"), speeds, strict=True))

    def gains_of(fit):
        tried = Counter(slot.cell for slot in finished if slot.is_trial and slot.fit == fit)
        # What a part of the trial suggests is not what the whole of it will.
        known = {cell: weights[cell] if tried.total() == 4 else 1 for cell in tried}
        return Gains(known, noise if max(tried.values()) > 1 else None)

    slots = slots_in_rounds(Settings(**chosen), [SAMPLE] * folds)
    scheduler, events = Scheduler(slots, workers, gains_of), [(0, n, None) for n in range(workers)]
    while events:
        now, worker, done = heapq.heappop(events)
        if done:
            finished.append(done.slot)
            scheduler.trained(worker, done, done.job.speed)
        task = scheduler.next_task(worker, seconds - now)
        if isinstance(task, Measure) and task.slot.cell == broken:
            scheduler.drop(scheduler.failed(worker).cell)
        elif isinstance(task, Measure):
            speed = speed_of[task.slot.cell]
            scheduler.measured(worker, task, Speed(speed, 10 * speed, 64, task.slot.cell), 0)
        if isinstance(task, Train):
            whole = sum(SAMPLE.seconds(task.job.recipe, task.job.speed))
            heapq.heappush(events, (now + min(whole, task.seconds), worker, task))
        elif task:
            waits.append(isinstance(task, Wait))
            heapq.heappush(events, (now + waits[-1], worker, None))
    return SimpleNamespace(
        members=sorted((slot.fit, slot.member) for slot in finished),
        cells=Counter(slot.cell for slot in finished),
        stopped_early=scheduler.ran_out_of_gains,
        seconds=now,
        waited=any(waits),
    )


def test_an_encoder_that_adds_nothing_gets_its_trial_and_no_more():
    assert played({"gru": 0.9, "bag": 0.001}, 0.05, members=20).cells == {"gru": 18, "bag": 2}


def test_the_places_of_a_broken_encoder_go_to_the_others():
    assert played(EVEN, 0.05, broken="bag", members=20, min_gain=0).cells == {"gru": 20}
    assert played(EVEN, 0.001, broken="bag").stopped_early


def test_short_time_goes_to_what_adds_most_for_each_second():
    run = played(EVEN, 0.05, seconds=150, speeds=(5000, 45_000), members=200, min_gain=0)
    assert run.cells["bag"] == pytest.approx(3 * run.cells["gru"], rel=0.5)  # the root of 9
    assert run.seconds > 140
    assert not run.stopped_early


def test_the_run_goes_on_while_validation_gains_and_then_stops():
    steady, noisy, unlimited = played(EVEN, 0.002), played(EVEN, 0.02), played(EVEN, 0, min_gain=0)
    assert 4 < len(steady.members) < len(noisy.members) < len(unlimited.members)
    assert len(unlimited.members) == Settings().members
    assert [run.stopped_early for run in (steady, noisy, unlimited)] == [True, True, False]


def test_members_that_are_all_alike_end_with_the_trial():
    assert played(EVEN, 0).members == [(0, member) for member in range(4)]


@settings(max_examples=40)
@given(
    st.tuples(*[st.floats(2000, 90_000)] * 2),
    st.integers(1, 7),
    st.floats(0.001, 0.9),
    st.sampled_from([0, 0.001, 0.1]),
    st.integers(1, 30),
    st.integers(1, 3),
)
def test_with_ample_time_no_speed_changes_the_members(speeds, workers, weight, noise, most, folds):
    given = {
        "weights": {"gru": 0.5, "bag": weight},
        "noise": noise,
        "members": most,
        "folds": folds,
    }
    assert played(**given, speeds=speeds, workers=workers).members == played(**given).members


def test_short_of_time_no_worker_waits_for_the_trial():
    assert played(EVEN, 0.05, workers=7).waited
    assert not played(EVEN, 0.05, seconds=40, workers=7).waited
