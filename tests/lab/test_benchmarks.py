"""The benchmarks' two sides must go on being scored alike. Nothing is timed here."""

from pathlib import Path

import pytest
from benchmarks import measure

pytestmark = pytest.mark.slow


def test_a_plain_recipe_and_the_kernel_are_both_scored(generated, monkeypatch):
    monkeypatch.chdir(Path(measure.__file__).parents[1])
    runs = measure.notebook(generated, "tfidf"), measure.kernel(generated, "--set=members=0")
    for run in runs:
        assert run.scores["average_precision"] > 0.25  # guessing gets 0.06
        assert run.stage("read") < run.seconds
