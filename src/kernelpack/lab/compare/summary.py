"""Outcomes to figures and verdicts, on disk and as a table."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from insincere.questions import Questions
from insincere.record import FORMAT, versions
from insincere.submission import csv_text, replace_files
from kernelpack.lab.compare.arms import Arm
from kernelpack.lab.compare.cache import source_digest
from kernelpack.lab.compare.experiment import Outcome
from kernelpack.lab.compare.statistics import CONFIDENCE, paired_interval
from kernelpack.lab.tables import table

TITLES = {
    "f1": "F1",
    "f1_at_half": "F1 at 0.5",
    "average_precision": "average precision",
    "loss_gap": "loss gap",
    "seconds": "seconds a fit",
}


def summarize(
    arms: list[Arm], outcomes: list[list[Outcome]], folds: int, questions: Questions
) -> dict[str, Any]:
    """Every arm is set against the first."""

    def values(arm: int, figure: str) -> NDArray[np.float64]:
        return np.reshape([outcome["figures"][figure] for outcome in outcomes[arm]], (-1, folds))

    differences = []
    for arm in range(1, len(arms)):
        for figure in list(TITLES)[:-1]:
            interval = paired_interval(values(arm, figure) - values(0, figure))
            pair = {"arm": arms[arm].name, "against": arms[0].name, "figure": figure}
            verdict = interval.verdict(higher_is_better=figure != "loss_gap")
            differences.append(pair | asdict(interval) | {"verdict": verdict})
    return {
        "format": FORMAT,
        "data": questions.facts(),
        "folds": folds,
        "seeds": len(outcomes[0]) // folds,
        "confidence": CONFIDENCE,
        "arms": [
            {
                "name": arm.name,
                "folder": f"arms/{place + 1}",
                "figures": {figure: values(place, figure).mean() for figure in TITLES},
            }
            for place, arm in enumerate(arms)
        ],
        "differences": differences,
    }


def save(
    output: Path, summary: dict[str, Any], arms: list[Arm], outcomes: list[list[Outcome]]
) -> None:
    for arm, entry, own in zip(arms, summary["arms"], outcomes, strict=True):
        folder = output / entry["folder"]
        folder.mkdir(parents=True, exist_ok=True)
        replace_files(folder, run_folder(arm, own[: summary["folds"]], summary["data"]))
    replace_files(output, {"comparison.json": json.dumps(summary, indent=1) + "\n"})


def run_folder(arm: Arm, folds: list[Outcome], data: dict[str, Any]) -> dict[str, str]:
    """The first seed's folds as one run, for `report`: out-of-fold rows are its validation rows."""
    columns: dict[str, list[Any]] = {name: [] for name in folds[0]["rows"]}
    for fold in folds:
        shown = None if fold is folds[0] else fold["rows"]["part"].count("validation")
        for name, values in fold["rows"].items():
            columns[name] += values[:shown]
    members = [member for fold in folds for member in fold["members"]]
    seconds = sum(member["training_seconds"] for member in members)
    record = {
        "format": FORMAT,
        "status": "complete",
        "finished": True,
        "problems": [],
        "seconds": sum(fold["figures"]["seconds"] for fold in folds),
        "threshold": np.mean([fold["threshold"] for fold in folds]),
        "holdout_f1": np.mean([fold["figures"]["f1"] for fold in folds]),
        "linear_weight": np.mean([fold["linear_weight"] for fold in folds]),
        "train_rows_per_second": seconds and sum(m["rows_trained"] for m in members) / seconds,
        "members": [member | {"index": index} for index, member in enumerate(members)],
        "blends": [],
        "stages": [],
        "settings": asdict(arm.settings),
        "source_hash": source_digest(),
        "versions": versions(),
        "devices": sorted({member["device"] for member in members}),
        "preset": arm.name,
        "data": data,
    } | ({"coverage": folds[0]["coverage"]} if members else {})
    return {"run.json": json.dumps(record, indent=1) + "\n", "train_scores.csv": csv_text(columns)}


def as_text(summary: dict[str, Any]) -> str:
    figures = [
        [
            arm["name"],
            *(
                f"{value:.{1 if name == 'seconds' else 4}f}"
                for name, value in arm["figures"].items()
            ),
        ]
        for arm in summary["arms"]
    ]
    text = table(["arm", *TITLES.values()], figures)
    if differences := summary["differences"]:
        heading = [
            f"against {differences[0]['against']}",
            "figure",
            "difference",
            f"{CONFIDENCE:.0%} interval",
            "verdict",
        ]
        rows = [
            [
                one["arm"],
                TITLES[one["figure"]],
                f"{one['mean']:+.4f}",
                f"{one['low']:+.4f} to {one['high']:+.4f}",
                one["verdict"],
            ]
            for one in differences
        ]
        text += "\n\n" + table(heading, rows)
    for arm in summary["arms"][1:]:
        if not any(one["low"] or one["high"] for one in differences if one["arm"] == arm["name"]):
            text += f"\n\nNote: {arm['name']} gave the very same fits; its settings change nothing."
    return text
