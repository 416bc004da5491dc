import shutil

import pandas as pd
import pytest

from insincere.settings import PRESETS, Settings
from kernelpack.kernel import bundle_kernel
from kernelpack.lab.score import score_run


@pytest.fixture(scope="module")
def run(run_kernel, data):
    return run_kernel("--input", data, "--set", "members=3", "--set", "watched=2")


def test_the_default_recipe_gives_a_good_submission_and_a_quiet_log(run, data):
    assert (run.code, run.errors, run.record["status"]) == (0, "", "complete")
    assert all(line.startswith("[") for line in run.log.splitlines())
    assert score_run(run.folder, data / "answers.csv", Settings())["f1"] > 0.4
    assert [member["watched"] for member in run.record["members"]] == [True, True, False]
    assert {"label_loss", "sentiment_loss"} <= set(run.record["members"][0]["epochs"][0])
    assert run.record["blends"][0]["members"] == 0  # the linear model came first
    assert run.record["sentiment_lexicon"] in ("nltk", "vaderSentiment")


def test_the_files_follow_test_csv_and_agree_with_the_cut(run, data):
    test, submission, scores = (
        pd.read_csv(path, dtype={"qid": str}, float_precision="round_trip")
        for path in (
            data / "test.csv",
            run.folder / "submission.csv",
            run.folder / "test_scores.csv",
        )
    )
    assert list(submission) == ["qid", "prediction"]
    assert list(submission.qid) == list(scores.qid) == list(test.qid)
    assert list(submission.prediction) == list(scores.score >= run.record["threshold"])
    names = {"submission.csv", "test_scores.csv", "train_scores.csv", "run.json"}
    assert {path.name for path in run.folder.iterdir()} == names


def test_the_same_seed_gives_the_same_scores_on_another_number_of_workers(
    run, run_kernel, data, monkeypatch
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    again = run_kernel("--input", data, "--set", "members=3", "--set", "watched=2")
    assert again.record["devices"] == ["CPU"]
    one, other = ((place / "test_scores.csv").read_text() for place in (run.folder, again.folder))
    assert one == other


def test_its_report_opens(run, data, command, tmp_path):
    shutil.copytree(run.folder, copy := tmp_path / "run")
    assert command("report", copy, "--input", data)[0] == 0
    assert "<svg" in (copy / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("preset", list(PRESETS)[1:])
def test_every_preset_runs_and_submits_its_network_alone(run_kernel, data, preset):
    ran = run_kernel("--input", data, "--preset", preset)
    assert (ran.record["status"], ran.record["linear_weight"]) == ("complete", 0)
    [member] = ran.record["members"]
    settings = ran.record["settings"]
    assert len(member["epochs"]) == settings["epochs"] + settings["pretrain_epochs"]
    stages = [stage["name"] for stage in ran.record["stages"]]
    assert ("sentiment" in stages) == (preset in ("multitask", "transfer"))


def test_it_runs_as_a_pasted_cell_with_edited_settings(run_kernel, data, tmp_path):
    shutil.copytree(data, tmp_path / "input")
    (tmp_path / "input/sample_submission.csv").write_text("qid,prediction\nstale,0\n")
    (working := tmp_path / "working").mkdir()
    cell = bundle_kernel({"members": 7}).text.replace("'members': 7", "'members': 1")
    (tmp_path / "cell").write_text(cell)
    paste = "import IPython; IPython.InteractiveShell.instance().run_cell(open('../cell').read())"
    ran = run_kernel("-f", "kernel.json", program=["-c", paste + ".raise_error()"], folder=working)
    assert (ran.code, ran.record["status"], len(ran.record["members"])) == (0, "complete", 1)
    assert "stale" not in (working / "submission.csv").read_text()


def test_without_a_lexicon_networks_still_train(run_kernel, data, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['vaderSentiment'] = None")
    ran = run_kernel("--input", data, "--set", "members=1", PYTHONPATH=str(tmp_path), NLTK_DATA="")
    if ran.record.get("sentiment_lexicon") == "nltk":
        pytest.skip("NLTK's lexicon is installed")
    assert (ran.record["status"], len(ran.record["members"])) == ("degraded", 1)
    assert "no VADER lexicon" in ran.record["problems"][0]


def test_prepare_only_trains_nothing(run_kernel, data):
    ran = run_kernel("--input", data, "--prepare-only")
    assert (ran.code, ran.record["status"], ran.record["members"]) == (0, "complete", [])
    assert ran.record["coverage"]["tokens"] > 0.9
    assert not (ran.folder / "submission.csv").exists()


def test_bad_input_gets_one_error_and_leaves_an_earlier_run_whole(run, run_kernel, data, tmp_path):
    shutil.copytree(data, broken := tmp_path / "broken")
    with (broken / "train.csv").open("a") as file:
        file.write("z,Maybe?,2\n")
    shutil.copytree(run.folder, folder := tmp_path / "run")
    ran = run_kernel("--input", broken, folder=folder)
    assert (ran.code, ran.errors.count("\n")) == (1, 1)
    assert "the label must be 0 or 1" in ran.errors
    assert all((folder / old.name).read_bytes() == old.read_bytes() for old in run.folder.iterdir())


def test_a_hopeless_budget_names_one_that_would_do(run_kernel, data):
    refused = run_kernel("--input", data, "--budget", "1")
    assert (refused.code, refused.record["status"]) == (1, "failed")
    enough = refused.errors.split("--budget ")[1].split()[0]
    accepted = run_kernel("--input", data, "--budget", enough)
    assert accepted.code == 0
    assert (accepted.folder / "submission.csv").exists()
