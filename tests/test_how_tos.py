"""The how-to pages, followed word for word in a copy of the checkout."""

import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

pytestmark = pytest.mark.slow
DOCS = Path(__file__).parents[1] / "docs"
PROGRAMS = {
    "python": [sys.executable],
    "kernelpack": [sys.executable, "-c", "from kernelpack.cli import main; main()"],
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


def call(project, *words):
    environment = os.environ | {"PYTHONPATH": str(project / "src")}
    command = [*PROGRAMS[words[0]], *words[1:]]
    ran = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def follow_commands(project, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return "".join(call(project, *shlex.split(line)) for line in lines)


def test_change_the_model(edited_source, generated):
    for block in blocks("change-the-model.md", "python"):
        name, code = block.split("\n", 1)
        file = edited_source / name.removeprefix("# ")
        text = file.read_text(encoding="utf-8")
        if file.name == "settings.py":
            text = text.replace("    dense:", textwrap.indent(code, "    ") + "    dense:")
        file.write_text(
            text if file.name == "settings.py" else f"{text}\n\n{code}", encoding="utf-8"
        )
    (edited_source / "data").mkdir()
    (edited_source / "data/quora").symlink_to(generated)
    said = follow_commands(edited_source, "change-the-model.md")

    def record(folder):
        return json.loads((edited_source / "runs" / folder / "run.json").read_text())

    default, mine = record("comparison/arms/1"), record("comparison/arms/2")
    assert [member["network"]["cell"] for member in mine["members"]] == ["gated"] * 2
    assert (
        mine["members"][0]["epochs"][-1]["why_loss"] < mine["members"][0]["epochs"][0]["why_loss"]
    )
    assert "why_loss" not in default["members"][0]["epochs"][0]
    assert "--set size=full" in said
    assert "40 gru and 40 gated networks" in said
    assert [member["network"]["cell"] for member in record("mine")["members"]] == ["gru", "gated"]


def test_a_new_preprocessing_setting_takes_effect_in_a_comparison(edited_source, generated):
    settings, tokens = (
        edited_source / "src/insincere" / name for name in ("settings.py", "features/tokens.py")
    )
    settings.write_text(
        settings.read_text().replace("    dense:", '    cap: int = setting(99, "")\n    dense:')
    )
    tokens.write_text(tokens.read_text().replace("settings.length", "settings.cap"))
    call(
        edited_source,
        "kernelpack",
        "compare",
        "default",
        "cap=1",
        "--set=members=0",
        "--folds=2",
        f"--input={generated}",
    )
    arms = json.loads((edited_source / "runs/comparison/comparison.json").read_text())["arms"]
    assert arms[1]["figures"]["average_precision"] < arms[0]["figures"]["average_precision"] - 0.2


def test_take_the_kernel_to_another_competition(edited_source, generated):
    (folder := edited_source / "data/comments").mkdir(parents=True)
    names = {"qid": "id", "question_text": "comment", "target": "verdict"}
    train, test, answers = (
        pd.read_csv(generated / f"{name}.csv").rename(columns=names)
        for name in ("train", "test", "answers")
    )
    train.assign(verdict=train.verdict.map({0: "fine", 1: "toxic"})).to_csv(
        folder / "train.csv", index=False
    )
    test.to_csv(folder / "test.csv", index=False)
    test[["id"]][::-1].assign(toxic=0).to_csv(folder / "sample_submission.csv", index=False)
    with zipfile.ZipFile(generated / "embeddings.zip") as archive:
        (folder / "vectors.vec").write_bytes(archive.read(archive.namelist()[0]))
    follow_commands(edited_source, "next-competition.md")

    first, again = (
        pd.read_csv(edited_source / f"runs/{name}/submission.csv") for name in ("first", "again")
    )
    assert (list(first), list(first.id)) == (["id", "toxic"], list(test.id[::-1]))
    assert first.toxic.nunique() > 100
    assert list(again.toxic) == pytest.approx(list(first.toxic), abs=1e-5)
    assert len(pd.read_csv(edited_source / "runs/first/oof_scores.csv")) == len(train)
    metadata = json.loads((edited_source / "dist/kernel-metadata.json").read_text())
    assert metadata["competition_sources"] == []

    answers.assign(verdict=answers.verdict.map({0: "fine", 1: "toxic"})).to_csv(
        folder / "answers.csv", index=False
    )
    scored = json.loads(
        call(edited_source, "kernelpack", "score", "runs/first", "data/comments/answers.csv")
    )
    assert scored["auc"] == pytest.approx(
        roc_auc_score(answers.verdict[::-1], first.toxic), abs=1e-4
    )
    assert scored["auc"] > 0.85

    [code] = blocks("next-competition.md", "python")
    rude, kind = map(float, call(edited_source, "python", "-c", code).strip("[]\n").split())
    assert rude > 0.5 > kind
