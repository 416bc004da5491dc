"""What happened in a run. One record feeds the log, run.json, forecasts and reports."""

import json
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

import joblib

from insincere.budget import Budget, Guard, Progress
from insincere.crew import Dismissed, Worker
from insincere.log import progress_bar, say
from insincere.settings import Settings

FORMAT = 1
LIBRARIES = (
    "tensorflow",
    "torch",
    "keras",
    "numpy",
    "pandas",
    "pyarrow",
    "scipy",
    "nltk",
    "scikit-learn",
)


@dataclass
class Stage:
    name: str
    started: float
    allowed: float
    seconds: float = 0.0
    done: float = 0
    total: float = 1
    outcome: str = "running"  # then complete, cut short, failed or stopped
    summary: str = ""
    cpu_seconds: float = 0.0
    peak_bytes: int = 0


@dataclass
class Record:
    settings: Settings
    budget: Budget
    source_hash: str
    quiet: bool = False
    stages: list[Stage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)

    def say(self, text: str) -> None:
        if not self.quiet:
            say(self.budget, text)

    def lose(self, problem: str) -> None:
        self.problems.append(problem)
        self.say(f"PROBLEM: {problem}")

    @contextmanager
    def stage(self, name: str, worker: Worker, deadline: float) -> Iterator[tuple[Stage, Guard]]:
        def hear(news: Progress | str) -> None:
            if isinstance(news, str):
                self.say(f"{name}, {news}")
            else:
                stage.done, stage.total = news
                bar.update(min(news.done / max(news.total, 1), 1) - bar.n)

        guard = Guard(deadline, hear)
        stage = Stage(name, self.budget.used, allowed=max(guard.left, 0))
        self.stages.append(stage)
        cpu_before = worker.cpu_seconds
        try:
            with progress_bar(name) as bar:
                yield stage, guard
        except Exception as error:
            stage.outcome = "stopped" if isinstance(error, Dismissed) else "failed"
            raise
        finally:
            stage.seconds = self.budget.used - stage.started
            stage.cpu_seconds, stage.peak_bytes = worker.cpu_seconds - cpu_before, worker.peak_bytes
        if stage.outcome == "running":
            stage.outcome, stage.done = "complete", stage.total
        self.say(f"{name} ({stage.seconds:.1f} s): {stage.summary}")

    def json(self, status: str, results: dict[str, Any]) -> str:
        content = {
            "format": FORMAT,
            "status": status,
            "problems": self.problems,
            "seconds": self.budget.used,
            **results,
            "stages": [asdict(stage) for stage in list(self.stages)],
            "settings": asdict(self.settings),
            "source_hash": self.source_hash,
            "versions": versions(),
            "cores": joblib.cpu_count(),
            "devices": [],
            **self.facts,
        }
        return json.dumps(content, indent=1) + "\n"


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
