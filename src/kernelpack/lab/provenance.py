"""Generated data carries a notice, so that no score on it passes for a real one."""

from pathlib import Path

NOTICE = "These questions, labels and vectors are generated. Scores on them say nothing of Quora.\n"
NOTICE_FILE = "GENERATED.txt"


def mark_generated(folder: Path) -> None:
    (folder / NOTICE_FILE).write_text(NOTICE)


def is_generated(folder: Path) -> bool:
    return (folder / NOTICE_FILE).exists()
