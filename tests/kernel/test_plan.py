from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from insincere import schedule
from insincere.plan import Load, Speed, choose_size
from insincere.recipe import SMALL, Aims, Phase
from insincere.settings import Settings
from kernelpack.lab.dry_run.members import QUORA, plan_ensemble

PHASE = Phase(Aims(1, 0, 0), rate=1.0, schedule="cosine", batch=128, epochs=1)


def play(steps, deadline, step_seconds):
    """The rates that a schedule gives, and when it ends, on a simulated clock."""
    clock = SimpleNamespace(now=0.0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "time", SimpleNamespace(monotonic=lambda: clock.now))
        plan, rates = schedule.Schedule(PHASE, steps, deadline, reserve=1, step_seconds=0.01), []
        while not plan.finished:
            rates.append(plan.next_rate())
            clock.now += (seconds := step_seconds(clock.now))
            plan.took(seconds, steps=1)
    return rates, clock.now


def test_with_time_to_spare_the_clock_has_no_say():
    quick, slow = (play(200, 1000, lambda now, s=s: s)[0] for s in (0.01, 0.5))
    assert quick == slow
    assert len(quick) == 200


@given(st.floats(10, 40), st.floats(0, 0.7))
def test_a_machine_three_times_slower_still_ends_the_schedule_in_time(deadline, onset):
    rates, end = play(5000, deadline, lambda now: 0.03 if now > onset * deadline else 0.01)
    assert deadline - 3.5 < end < deadline - 2  # the reserve for scoring has tripled too
    assert max(rates) > 0.99
    assert rates[-1] < 0.01


@pytest.mark.parametrize("moment", [0, 20])
def test_one_long_pause_costs_no_steps(moment):
    rates, _ = play(5000, 100, lambda now: 30 if moment <= now < moment + 0.01 else 0.01)
    assert len(rates) == 5000


def test_a_small_set_keeps_its_network_however_short_the_time():
    load = Load(positives=1800, negatives=27_000, scored=12_000)
    assert choose_size(Settings(), load, Speed(5000, 30_000, 64), seconds=3, workers=2) == SMALL


def t4(step_seconds):
    return [Speed(512 / step_seconds, 4 * 512 / step_seconds, width=256)]


@given(st.floats(0.005, 0.25))
def test_the_full_size_plan_matches_the_leaders_on_two_simulated_t4s(step_seconds):
    ensemble = plan_ensemble(Settings(), QUORA, t4(step_seconds), seconds=6600, workers=2)
    assert ensemble.recipe.network.width >= 128
    assert ensemble.recipe.phases[-1].batch == 512
    assert sum(share > 0.75 for share in ensemble.shares) >= 10
    assert ensemble.seconds <= 6600


@given(st.floats(120, 7000), st.floats(0.01, 0.3))
def test_more_work_than_time_uses_most_of_it(seconds, step_seconds):
    ensemble = plan_ensemble(Settings(members=1000), QUORA, t4(step_seconds), seconds, workers=2)
    assert 0.87 * seconds <= ensemble.seconds <= seconds
