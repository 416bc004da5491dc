"""What the page says about every kind of run, and what is refused."""

import argparse
import os
import re
import subprocess
import sys

import pytest
from sklearn.metrics import f1_score

from insincere.errors import UserError
from kernelpack.commands import report
from kernelpack.errors import KernelpackError
from kernelpack.lab.report import judged
from kernelpack.lab.report.listings import Entry
from kernelpack.lab.report.spreadsheet import csv_link

NO_PREDICTIONS = {"threshold": None, "holdout_f1": None, "members": [], "blends": []}


def test_the_command_writes_the_page(project, capsys):
    parser = argparse.ArgumentParser()
    report.add_arguments(parser)
    assert report.run(parser.parse_args([str(project.run), "--input", str(project.input)])) == 0
    assert capsys.readouterr().out == f"{project.run / 'report.html'}\n"
    assert (project.run / "report.html").read_text(encoding="utf-8") == project.html()


def test_the_command_module_loads_no_libraries():
    code = "import sys, kernelpack.commands.report; sys.exit('numpy' in sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0


def test_a_complete_run(project):
    words, held = project.words(), project.held
    assert f"F1 {f1_score(project.labels[held], project.scores[held] >= project.cut):.3f}" in words
    assert "The run used 40.0 s of its budget of 60.0 s" in words
    assert "Overfitting starts at epoch 3" in words
    assert "only they have curves: 2 of 3" in words
    assert "Only watched members move this line" in words
    assert "cover 99.00% of the tokens" in words
    assert "generated" not in words
    assert "This run" not in words


def test_generated_data_is_declared(project):
    (project.input / "GENERATED.txt").touch()
    assert "This data is generated" in project.words()


def test_a_degraded_run_with_the_linear_model_alone(project):
    changes = {"status": "degraded", "problems": ["no network was trained"], "members": []}
    project.write_run(project.run, without=["coverage", "unknown_words"], **changes)
    words = project.words()
    assert "This run was degraded. It carried on after these problems: no network was" in words
    assert "no learning curves" in words
    assert "No word vectors were ready" in words
    assert "Surest false positives" in words


def test_an_unfinished_run(project):
    stage = {"name": "member 2", "started": 30, "allowed": 25, "seconds": 0, "summary": ""}
    stages = [stage | {"outcome": "running"}]
    project.write_run(project.run, status="degraded", finished=False, stages=stages)
    words = project.words()
    assert "This run did not finish" in words
    assert "member 2 running 10.0 s of 25.0 s" in words


def test_a_run_that_failed_before_reading_needs_no_input(project):
    changes = NO_PREDICTIONS | {
        "status": "failed",
        "problems": ["found no train.csv"],
        "stages": [],
    }
    project.write_run(project.run, without=["data", "coverage"], **changes)
    (project.input / "train.csv").unlink()
    assert re.search("This run failed.* found no train.csv", project.words())


def test_a_prepare_only_run_ignores_stray_scores(project):
    project.write_run(project.run, **NO_PREDICTIONS)
    words = project.words()
    assert "only prepared its features" in words
    assert "Commonest missing words" in words
    assert "Surest" not in words


def test_a_folder_without_scores_still_shows_the_record(project):
    (project.run / "train_scores.csv").unlink()
    assert re.search("train_scores.csv is missing.*Overfitting starts", project.words())


def test_a_later_failed_attempt_is_pointed_out(project):
    (project.run / "last_attempt.json").touch()
    assert "A later run in this folder predicted nothing" in project.words()


def test_lists_may_be_empty_or_short(project):
    project.scores[:] = 0.1
    project.scores[project.held[0]] = 0.9
    project.write_run(project.run)
    words = project.words()
    assert "Download 1 of 1 as CSV" in words
    assert re.search(r"Surest true positives [^.]*\. There are none", words)


def test_a_run_that_flags_nothing_has_no_precision(project):
    project.scores[:] = 0.1
    project.write_run(project.run)
    assert "Precision \N{EN DASH} 0 of 0 flagged" in project.words()


def test_the_page_does_without_a_lexicon(project, monkeypatch):
    def missing():
        raise UserError("found no VADER lexicon")

    monkeypatch.setattr(judged, "find_lexicon", missing)
    assert "pip install vaderSentiment" in project.words()


def test_the_runs_own_column_names_are_used(project):
    project.write_input(names=("key", "text", "bad"))
    names = {"id_column": "key", "text_column": "text", "label_column": "bad"}
    project.write_run(project.run, settings=names)
    assert "600 labelled questions" in project.words()


def test_a_comparison_shows_verdicts_and_its_best_arm(project):
    project.write_comparison()
    words = project.words()
    assert "multitask 0.5500 0.4500 0.6000 0.0100 9.0 s" in words
    assert (
        "multitask against lstm no detectable difference +0.1000 (\N{MINUS SIGN}0.0200 to" in words
    )
    assert "A closer look at multitask" in words
    assert "score is at least 0.400" in words
    assert "Timeline" not in words


def test_another_arm_can_be_chosen(project):
    project.write_comparison(differences=[])
    words = project.words("lstm")
    assert "A closer look at lstm" in words
    assert "score is at least 0.300" in words
    assert "the best by average precision" not in words
    with pytest.raises(UserError, match="unknown arm 'lsmt'; did you mean 'lstm'"):
        project.html("lsmt")


def test_a_single_run_has_no_arms(project):
    with pytest.raises(KernelpackError, match="--arm is for a comparison"):
        project.html("lstm")


def test_other_data_is_refused(project):
    project.texts[5] += "?"
    project.write_input()
    with pytest.raises(KernelpackError, match="not the data of this run: it has as many rows"):
        project.html()
    assert not (project.run / "report.html").exists()


def test_newer_formats_are_refused(project):
    project.write_run(project.run, format=99)
    with pytest.raises(KernelpackError, match=r"run\.json comes from a newer"):
        project.html()
    project.write_comparison(format=99)
    with pytest.raises(KernelpackError, match=r"comparison\.json comes from a newer"):
        project.html()


def test_a_folder_without_a_run_is_refused(project):
    project.run = project.input
    with pytest.raises(KernelpackError, match=r"found no run\.json"):
        project.html()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.json", '{"format": 1', "not the record of a run"),
        ("run.json", '{"format": 1}', "lacks 'status'"),
        ("comparison.json", '{"format": 1}', "not the record of a comparison"),
        ("train_scores.csv", "", "is damaged"),
        ("train_scores.csv", "row,part\n1,train\n", "is damaged"),
        ("train_scores.csv", "row,part,score\n1,train,\n", "is damaged"),
        ("train_scores.csv", "row,part,score\n600,train,0.5\n", "out of range"),
        ("train_scores.csv", "row,part,score\n1,train,nan\n", "out of range"),
        ("train_scores.csv", "row,part,score\n1,train,0.5\n", "both classes"),
    ],
)
def test_damaged_files_are_named(project, name, content, message):
    (project.run / name).write_text(content)
    with pytest.raises(KernelpackError, match=f"{name}.*{message}"):
        project.html()


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r\n =1"])
def test_formulas_are_exported_as_text(cell, linked_rows):
    [row] = linked_rows(csv_link([Entry(cell, cell, 1, 0.5)]))
    assert row == {"id": f"'{cell}", "label": "1", "score": "0.5", "question": f"'{cell}"}


def test_other_questions_are_exported_unchanged(linked_rows):
    text = 'Is "1+1=2", or\nnot, in 中文?'
    assert linked_rows(csv_link([Entry("q", text, 0, 0.1)]))[0]["question"] == text
