"""A mistake in the source is loud at home, and costs as little as it can on Kaggle."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow
TYPO = "states = self.transfrom(sequence)"


@pytest.fixture
def built_with(edited_source):
    def build(file, old, new):
        path = edited_source / "src/insincere" / file
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace(old, new), encoding="utf-8")
        subprocess.run([sys.executable, "build.py"], cwd=edited_source, check=True)
        return [edited_source / "dist/kernel.py"], text[: text.index(old)].count("\n") + 1

    return build


@pytest.mark.parametrize("on_kaggle", [False, True])
def test_a_typo_in_a_layer(built_with, run_kernel, generated, on_kaggle):
    program, line = built_with("models/encoders.py", "states = self.transform(sequence)", TYPO)
    options = "--input", generated, "--set=cell=attention,bag", "--set=members=4", "--set=epochs=2"
    environment = {"KAGGLE_KERNEL_RUN_TYPE": "Batch"} if on_kaggle else {}
    ran = run_kernel(*options, program=program, LOKY_MAX_CPU_COUNT="1", **environment)
    [failure] = ran.record["failures"]
    for text in (ran.log, failure["details"]):
        assert f'File "insincere/models/encoders.py", line {line}' in text
        assert TYPO in text
    cells = [member["network"]["cell"] for member in ran.record["members"]]
    if on_kaggle:
        assert (ran.code, ran.record["status"], cells) == (0, "degraded", ["bag"] * 4)
    else:
        assert (ran.code, ran.record["status"], cells) == (1, "failed", [])
        assert f"encoders.py, line {line}" in ran.errors


@pytest.mark.parametrize(
    ("file", "old"),
    [
        ("features/targets.py", "analyzer = installed_analyzer()"),  # a stage that is optional
        ("prediction/decision.py", "test = shifted(test, offset)"),  # the supervisor's own work
        ("prediction/saved_model.py", "np.savez(binary, **arrays)"),  # a thread of its own
    ],
)
def test_a_bug_anywhere_ends_a_run_at_home(built_with, run_kernel, generated, file, old):
    program, line = built_with(file, old, f"{old}.wrong")
    options = [] if file.startswith("features") else ["--set=members=0"]
    ran = run_kernel("--input", generated, *options, program=program)
    assert (ran.code, ran.record["status"], ran.record["stopped_by"]["cause"]) == (
        1,
        "failed",
        "bug",
    )
    assert f"insincere/{file}, line {line}" in ran.errors
    assert f"{old}.wrong" in ran.log


def test_nan_on_every_try_is_a_bug(built_with, run_kernel, generated):
    program, _ = built_with(
        "models/encoders.py", "self.transform(sequence)", "ops.log(sequence - 9)"
    )
    ran = run_kernel(
        "--input", generated, "--set=cell=attention", "--set=members=1", program=program
    )
    assert (ran.code, ran.record["stopped_by"]["cause"], "NaN" in ran.errors) == (1, "bug", True)
