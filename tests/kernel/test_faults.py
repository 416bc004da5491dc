import signal
import sys

import pytest

if sys.platform != "linux":
    pytest.skip("the faults are done with Linux's signals and limits", allow_module_level=True)

from benchmarks.faults import Trial

pytestmark = pytest.mark.slow

SUBMITTED, TRAINING = "submission.csv: the linear", "epoch 1:"


@pytest.fixture
def trial(kernel, generated, tmp_path):
    def run(fault, when, budget=60, members=2):
        ran = Trial(
            kernel,
            generated,
            tmp_path,
            budget,
            [f"--set=members={members}", "--set=min_gain=0", "--set=epochs=4", "--set=cell=bag"],
        )
        assert ran.run(fault, when).broken_promises() == [], ran.log
        assert ran.struck
        return ran

    return run


@pytest.mark.parametrize(
    ("fault", "when", "cause"),
    [
        ("worker killed", "read (", "signal 9"),
        ("worker frozen", TRAINING, "froze"),
        ("worker segfault", TRAINING, "signal 11"),
        ("out of memory", "start worker", "training failed"),
        ("NaN", SUBMITTED, "NaN"),
    ],
)
def test_a_lost_worker_is_replaced(trial, fault, when, cause):
    ran = trial(fault, when)
    assert (ran.record["status"], len(ran.record["members"])) == ("degraded", 2)
    assert cause in ran.record["problems"][0]
    if fault == "worker segfault":
        assert "Segmentation fault" in ran.record["failures"][0]["details"]


def test_a_gpu_that_cannot_be_seen_is_tried_once_and_the_reason_is_shown(trial):
    ran = trial("dead GPU", 0.0, budget=120, members=1)
    [failure] = ran.record["failures"]
    assert "cannot see GPU 99" in failure["message"]
    assert failure["message"].endswith("falling back to CPU")
    assert "cuda" in failure["details"].lower()
    assert [member["device"] for member in ran.record["members"]] == ["CPU"]


@pytest.mark.parametrize("fault", ["Ctrl-C", "SIGTERM", "SIGKILL", "full disk"])
def test_the_last_submission_stands(trial, fault):
    ran = trial(fault, "start worker")
    assert ran.process.returncode == (-signal.SIGKILL if fault == "SIGKILL" else 0)
    assert (ran.record["status"], ran.submission_is_valid()) == ("degraded", True)


def test_a_stop_before_any_prediction_is_a_failure(trial):
    ran = trial("SIGTERM", 0.0)
    assert (ran.process.returncode, ran.record["status"]) == (1, "failed")


def test_more_work_than_time_fills_the_budget_with_whole_schedules(trial):
    ran = trial("three times slower", "1 network", budget=50, members=1000)
    assert ran.seconds > 0.85 * 50
    # Shortened or not, every member has brought its learning rate down to the end of its schedule.
    finished = [member for member in ran.record["members"] if member["share_trained"] > 0.2]
    assert max(member["last_rate_share"] for member in finished) < 0.15
