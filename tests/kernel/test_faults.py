import signal
import sys

import pytest

if sys.platform != "linux":
    pytest.skip("the faults are done with Linux's signals and limits", allow_module_level=True)

from benchmarks.faults import Trial

SUBMITTED, TRAINING = "submission.csv: the linear", "epoch 1:"


@pytest.fixture
def trial(kernel, generated, tmp_path):
    def run(fault, when, budget=45, members=2):
        ran = Trial(kernel, generated, tmp_path, budget, ["--set", f"members={members}"])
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
        ("out of memory", "start worker", "failed"),
        ("NaN", SUBMITTED, "NaN"),
    ],
)
def test_a_lost_worker_is_replaced(trial, fault, when, cause):
    ran = trial(fault, when)
    assert (ran.record["status"], len(ran.record["members"])) == ("degraded", 2)
    assert cause in ran.record["problems"][0]


def test_a_dead_gpu_steps_down_to_the_cpu(trial):
    ran = trial("dead GPU", 0.0, budget=120, members=1)
    steps = [problem.split("stepping down to ")[1] for problem in ran.record["problems"]]
    assert steps == [
        "GPU 99 (Tesla T4, float32, cuDNN)",
        "GPU 99 (Tesla T4, float32, no cuDNN)",
        "CPU",
    ]
    assert "cannot see GPU" in ran.record["problems"][0]
    assert [member["device"] for member in ran.record["members"]] == ["CPU"]


@pytest.mark.parametrize("fault", ["Ctrl-C", "SIGTERM", "SIGKILL", "full disk"])
def test_the_last_submission_stands(trial, fault):
    ran = trial(fault, "start worker")
    assert ran.process.returncode == (-signal.SIGKILL if fault == "SIGKILL" else 0)
    assert (ran.record["status"], ran.submission_is_valid()) == ("degraded", True)


def test_a_stop_before_any_prediction_is_a_failure(trial):
    ran = trial("SIGTERM", 0.0)
    assert (ran.process.returncode, ran.record["status"]) == (1, "failed")


@pytest.mark.parametrize("fault", ["none", "three times slower"])
def test_more_work_than_time_fills_the_budget_with_whole_schedules(trial, fault):
    ran = trial(fault, "1 network", budget=50, members=1000)
    assert ran.seconds > 0.85 * 50
    assert {member["schedule_reached"] for member in ran.record["members"]} == {1}
