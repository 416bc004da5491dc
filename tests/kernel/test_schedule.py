from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from insincere.models.recipe import LossWeights, Phase
from insincere.training import schedule

PHASE = Phase(
    LossWeights(1, 0, ()), learning_rate=1.0, schedule="trapezoid", batch_size=128, epochs=1
)


def play(steps, deadline, step_seconds):
    """The rates that a schedule gives, and when it ends, on a simulated clock."""
    clock = SimpleNamespace(now=0.0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "time", SimpleNamespace(monotonic=lambda: clock.now))
        plan, rates = schedule.Schedule(PHASE, steps, deadline, reserve=1, step_seconds=0.01), []
        while not plan.finished:
            rates.append(plan.next_rate())
            clock.now += (seconds := step_seconds(clock.now))
            plan.record_time(seconds, steps=1)
    return rates, clock.now


def test_with_time_to_spare_the_clock_has_no_say():
    quick, slow = (play(200, 1000, lambda now, s=s: s)[0] for s in (0.01, 0.5))
    assert quick == slow
    assert len(quick) == 200


@settings(max_examples=25)
@given(st.floats(10, 40), st.floats(0, 0.7))
def test_a_machine_three_times_slower_still_ends_the_schedule_in_time(deadline, onset):
    rates, end = play(5000, deadline, lambda now: 0.03 if now > onset * deadline else 0.01)
    assert deadline - 3.5 < end < deadline - 2  # the reserve for scoring has tripled too
    assert max(rates) > 0.99
    assert rates[-1] < 0.05


@pytest.mark.parametrize("moment", [0, 20])
def test_one_long_pause_costs_no_steps(moment):
    rates, _ = play(5000, 100, lambda now: 30 if moment <= now < moment + 0.01 else 0.01)
    assert len(rates) == 5000
