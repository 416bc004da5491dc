import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pandas as pd
import pytest

from kernelpack.kernel import bundle_kernel
from kernelpack.lab.score import score_run

pytestmark = pytest.mark.slow


def test_the_default_recipe_gives_a_good_submission_and_a_quiet_log(run, data):
    assert (run.code, run.errors, run.record["status"]) == (0, "", "complete")
    assert all(line.startswith("[") for line in run.log.splitlines())
    assert score_run(run.folder, data / "answers.csv")["f1"] > 0.4
    for member in run.record["members"][:2]:  # the linear model alone would reach that F1
        assert member["epochs"][-1]["validation_f1"] > 0.4
    assert run.record["linear_weight"] < 0.6
    assert [member["watched"] for member in run.record["members"]] == [True, True, False]
    assert {"label_loss", "sentiment_loss"} <= set(run.record["members"][0]["epochs"][0])
    assert run.record["blends"][0]["members"] == 0  # the linear model came first
    assert run.record["sentiment_lexicon"] in ("nltk", "vaderSentiment")


def test_the_files_follow_test_csv_and_agree_with_the_threshold(run, data):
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
    names |= {"model.json", "model.npz"}
    assert {path.name for path in run.folder.iterdir()} == names


def test_the_same_seed_gives_the_same_scores_on_another_number_of_workers(
    run, run_kernel, monkeypatch
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    again = run_kernel(*run.options)
    assert again.record["devices"] == ["CPU"]
    one, other = ((place / "test_scores.csv").read_text() for place in (run.folder, again.folder))
    assert one == other


def test_it_stops_when_validation_no_longer_gains_and_says_so(run_kernel, data):
    chosen = "cell=bag", "watched=2", "epochs=2", "min_gain=0.5"
    ran = run_kernel("--input", data, *(f"--set={one}" for one in chosen))
    assert (ran.record["status"], ran.record["stopped_early"]) == ("complete", True)
    assert len(ran.record["members"]) == 2
    assert "stopping early" in ran.log


def test_the_record_has_each_encoders_share_of_the_blend(run):
    shares = run.record["encoder_shares"]
    assert shares.keys() == {"gru", "bag"}
    assert sum(shares.values()) + run.record["linear_weight"] == pytest.approx(1)
    assert not run.record["stopped_early"]


def test_its_report_opens(run, data, command, tmp_path):
    shutil.copytree(run.folder, copy := tmp_path / "run")
    assert command("report", copy, "--input", data)[0] == 0
    assert "<svg" in (copy / "report.html").read_text(encoding="utf-8")


def test_a_preset_submits_its_network_alone(run_kernel, data):
    ran = run_kernel("--input", data, "--preset=gru", "--set=batch=32", "--set=epochs=2")
    assert (ran.record["status"], ran.record["linear_weight"]) == ("complete", 0)
    assert score_run(ran.folder, data / "answers.csv")["average_precision"] > 0.3
    assert "sentiment" not in [stage["name"] for stage in ran.record["stages"]]


def test_it_runs_as_a_pasted_cell_with_edited_settings(run_kernel, data, tmp_path):
    shutil.copytree(data, tmp_path / "input")
    (tmp_path / "input/sample_submission.csv").write_text("qid,prediction\nstale,0\n")
    (working := tmp_path / "working").mkdir()
    cell = bundle_kernel({"members": 7, "cell": "bag"}).text.replace("'members': 7", "'members': 1")
    (tmp_path / "cell").write_text(cell)
    paste = "import IPython; IPython.InteractiveShell.instance().run_cell(open('../cell').read())"
    ran = run_kernel("-f", "kernel.json", program=["-c", paste + ".raise_error()"], folder=working)
    assert (ran.code, ran.record["status"], len(ran.record["members"])) == (0, "complete", 1)
    assert "stale" not in (working / "submission.csv").read_text()


def test_without_a_lexicon_networks_still_train(run_kernel, data, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['vaderSentiment'] = None")
    ran = run_kernel(
        "--input", data, "--set=members=1", "--set=cell=bag", PYTHONPATH=str(tmp_path), NLTK_DATA=""
    )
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


@pytest.mark.skipif(os.name != "posix", reason="closes streams with a shell")
def test_it_needs_neither_its_streams_nor_the_main_thread(kernel, data, tmp_path):
    start = "import runpy, sys, threading; del sys.argv[0]\n"
    start += "thread = threading.Thread(target=runpy.run_path, args=sys.argv[:1])\n"
    start += "thread.start(); thread.join()"
    words = [sys.executable, "-c", start, kernel, "--input", data, "--set=members=0"]
    subprocess.run(
        f"{shlex.join(map(str, words))} <&- >&- 2>&-",
        shell=True,
        cwd=tmp_path,
        timeout=120,
        check=True,
    )
    assert json.loads((tmp_path / "run.json").read_text())["status"] == "complete"


def test_vectors_of_other_words_are_named(run_kernel, data, tmp_path):
    (tmp_path / "few.txt").write_text("Why 1 2\nis 2 1\n")
    ran = run_kernel("--input", data, "--prepare-only", f"--set=vectors={tmp_path / 'few.txt'}")
    assert ran.record["status"] == "degraded"
    assert "few.txt covers only" in ran.record["problems"][0]


def test_oversampled_rows_do_not_flatter_validation(run_kernel, generated, tmp_path):
    train = pd.read_csv(generated / "train.csv").drop_duplicates("question_text")
    train["target"] = train.target.sample(frac=1, random_state=0).to_numpy()  # nothing to learn
    train["question_text"] += " x" + train.qid
    copies = pd.concat([train, *[train[train.target == 1]] * 8], ignore_index=True)
    copies.assign(qid=copies.index).to_csv(tmp_path / "train.csv", index=False)
    shutil.copy(generated / "test.csv", tmp_path)
    assert run_kernel("--input", tmp_path, "--set=members=0").record["holdout_f1"] < 0.35


@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")
def test_it_trains_on_the_torch_backend_too(run_kernel, data):
    ran = run_kernel("--input", data, "--set=members=2", "--set=epochs=1", KERAS_BACKEND="torch")
    assert (ran.record["status"], len(ran.record["members"])) == ("complete", 2)
