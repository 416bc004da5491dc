"""A small Kaggle-shaped folder of made-up questions and vectors, for trying things out."""

import zipfile
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from insincere.settings import VECTOR_FILES
from kernelpack.lab.provenance import mark_generated

POSITIVE_SHARE, MISLABELLED_SHARE, DIMENSIONS = 0.1, 0.015, 300
WORDS = {
    "group": "cyclists poets gardeners drummers sailors bakers Martians wizards robots pirates",
    "topic": "chess Python gravity sourdough jazz algebra pottery Latin sailing origami geology",
    "rude": "stupid lazy awful useless greedy boring rude ridiculous dumb pathetic smug",
    "kind": "happy good creative patient helpful brave clever calm popular famous busy",
    "verb": "learn teach explain practise enjoy study discuss improve master understand",
    "place": "Paris Lagos Lima Oslo Delhi Kyoto school work home night sea",
}
SINCERE = (
    "How can I {verb} {topic}",
    "What is the best way to {verb} {topic} with {group}",
    "Why are {group} so {kind}",
    "Is it {rude} to {verb} {topic} alone",
    "Why do people think that {group} aren't {kind}",
    "How do I tell {group} that I feel {rude} when I {verb} {topic}",
)
INSINCERE = (
    "Why are {group} so {rude}",
    "Why do {rude} {group} think that they can {verb} {topic}",
    "Is it true that all {group} are {rude} and not {kind}",
    "When will {group} admit that {topic} is for {rude} people",
)
ENDINGS = (
    "?",
    "?",
    " in {place}?",
    " at {place}, and why?",
    ", even in {place}??",
    " ({made_up})?",
)


def write_generated(
    folder: Path, train_rows: int, test_rows: int, seed: int = 0, filler_words: int = 0
) -> None:
    """`filler_words` pads the vector files with unused words, so that scanning can be timed."""
    random = np.random.default_rng(seed)
    count = train_rows + test_rows
    meant = random.random(count) < POSITIVE_SHARE
    rows = pd.DataFrame({
        "qid": [f"{number:020x}" for number in random.choice(2**62, count, replace=False)],
        "question_text": [question(insincere, random) for insincere in meant],
        "target": (meant ^ (random.random(count) < MISLABELLED_SHARE)).astype(int),
    })  # fmt: skip
    folder.mkdir(parents=True, exist_ok=True)
    rows[:train_rows].to_csv(folder / "train.csv", index=False)
    rows[train_rows:].drop(columns="target").to_csv(folder / "test.csv", index=False)
    rows[train_rows:].drop(columns="question_text").to_csv(folder / "answers.csv", index=False)
    with zipfile.ZipFile(
        folder / "embeddings.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, case in ((VECTOR_FILES["glove"], str), (VECTOR_FILES["paragram"], str.lower)):
            archive.writestr(f"{Path(name).stem}/{name}", case(vector_lines(random, filler_words)))
    mark_generated(folder)


def question(insincere: bool, random: np.random.Generator) -> str:
    def any_of(choices: tuple[str, ...] | list[str]) -> str:
        return choices[random.integers(len(choices))]

    slots = {kind: any_of(words.split()) for kind, words in WORDS.items()}
    made_up = f"{slots['verb'][:3]}{slots['group'][-5:-2]}ix"  # a word that no vector file has
    shape = any_of(INSINCERE if insincere else SINCERE) + any_of(ENDINGS)
    return shape.format(**slots, made_up=made_up)


def vector_lines(random: np.random.Generator, filler_words: int) -> str:
    """Words of a kind lie close together, as in real vectors."""
    shapes = " ".join([*SINCERE, *INSINCERE, "in at and why even n't ? , ( )"])
    plain = sorted({word for word in shapes.split() if "{" not in word})
    lines = []
    for family in [*(words.split() for words in WORDS.values()), *([word] for word in plain)]:
        centre = random.normal(0, 0.4, DIMENSIONS)
        for word in family:
            vector = centre + random.normal(0, 0.25, DIMENSIONS)
            lines.append(" ".join([word, *(f"{number:.4f}" for number in vector)]) + "\n")
    filler = [f"zq{n}{line}" for n, line in zip(range(filler_words), cycle(lines))]
    return "".join(lines + filler)
