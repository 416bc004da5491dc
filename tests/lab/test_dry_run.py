import json

import pytest

from kernelpack.lab.dry_run.stages import StageForecast, extended, share_cores


def test_stages_share_the_cores_and_wait_their_turn():
    stages = [
        StageForecast("read", 0, 0, cpu_seconds=2, after=()),
        *(StageForecast(name, 0, 0, cpu_seconds=4, after=("read",)) for name in "abcd"),
    ]
    share_cores(stages, cores=2, head_start={})
    assert [stage.end for stage in stages] == pytest.approx([2, 10, 10, 10, 10], rel=0.01)


def test_two_sizes_tell_a_fixed_cost_from_a_cost_per_row():
    assert extended([(10, 2), (100, 11)], target=1000) == pytest.approx(101)
    assert extended([(100, 11)], target=1000) == pytest.approx(110)


def test_a_dry_run_forecasts_and_leaves_the_verdict_in_its_exit_code(command, generated):
    code, said = command("dry-run", "--input", generated, "--test-rows", 5000, "--json")
    result = json.loads(said)
    assert (code, result["fits"], result["scale"]["test_rows"]) == (0, True, 5000)
    assert {"read", "sentiment", "linear", "a member"} <= {one["name"] for one in result["stages"]}
    assert result["members"] > 1
    assert "width 256" in result["plan_on_two_t4s"]


def test_a_real_record_calibrates(command, run_kernel, generated):
    ran = run_kernel("--input", generated, "--set", "members=1", "--budget", 300)
    code, said = command("dry-run", "--calibrate", ran.folder, "--test-rows", 600)
    assert (code, "A CPU cannot forecast a GPU" in said, "Verdict: fits" in said) == (0, True, True)
    code, said = command("dry-run", "--calibrate", ran.folder, "--budget", 5)
    assert (code, "NOT READY" in said) == (1, True)

    (ran.folder / "run.json").write_text(json.dumps(ran.record | {"problems": ["a worker died"]}))
    code, said = command("dry-run", "--calibrate", ran.folder, "--test-rows", 600)
    assert (code, "degraded: a worker died" in said) == (1, True)
