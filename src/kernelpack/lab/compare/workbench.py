"""Features prepared once for every group of arms that can share them."""

from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path

from insincere.crew import Crew, JobFailed
from insincere.features import Shelf
from insincere.inputs import Inputs
from insincere.jobs import Jobs
from insincere.preparation import Preparation
from insincere.record import Record
from insincere.settings import Settings
from insincere.vector_files import find_vector_files
from kernelpack.errors import KernelpackError

FEATURE_SETTINGS = (
    "id_column", "text_column", "label_column", "tokenizer", "vocabulary", "length",
    "vectors", "vectors_folder", "combine", "first_share", "refine_vectors", "train_vectors",
)  # fmt: skip


@dataclass
class Workbench:
    inputs: Inputs
    scratch: Path
    crew: Crew
    record: Record
    threads: Executor
    prepared: dict[Settings, Jobs] = field(default_factory=dict)

    def jobs_for(self, settings: Settings) -> Jobs:
        """Jobs on a shelf that holds all that `settings` need."""
        key = replace(Settings(), **{name: getattr(settings, name) for name in FEATURE_SETTINGS})
        fresh = key not in self.prepared
        jobs = self.prepared.setdefault(
            key, Jobs(key, Shelf(self.scratch / str(len(self.prepared))))
        )
        prepare = Preparation(jobs, self.crew, self.record)
        if fresh:
            jobs.shelf.folder.mkdir()
            try:
                prepare.read(self.inputs)
                prepare.tokens()
            except JobFailed as failure:
                raise KernelpackError(str(failure)) from failure
        waiting = []
        if settings.members and not jobs.shelf.has("vector names"):
            files = find_vector_files(self.inputs.folder, settings)
            waiting = [self.threads.submit(prepare.vectors, file) for file in files]
            jobs.shelf.put("vector names", [file.name for file in files])
        if settings.members and settings.sentiment_weight and not jobs.shelf.has("compound"):
            prepare.sentiment()
        for scan in waiting:
            scan.result()
        if self.record.problems:  # a run may limp on, but an experiment would mislead
            raise KernelpackError(self.record.problems[0])
        return jobs
