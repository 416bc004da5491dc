"""The work that is sent to worker processes. Bulky results go on the shelf, the rest come back.

Stages are imported where they are used, so that each process loads only its own libraries and
the supervisor none: pandas, NLTK, SciPy and TensorFlow take seconds between them.
"""

import gc
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from insincere.budget import Guard
from insincere.devices import Device
from insincere.embeddings import embed
from insincere.features import Features, Shelf
from insincere.inputs import Inputs
from insincere.member import Member, Order
from insincere.plan import Speed
from insincere.settings import Settings
from insincere.split import Split
from insincere.tokens import tokenize
from insincere.vector_files import VectorFile
from insincere.vector_scan import head_start

if TYPE_CHECKING:
    from insincere.training import Trainer


@dataclass(frozen=True)
class Rollcall:
    """What the supervisor needs of the questions."""

    test_ids: list[str]
    labels: NDArray[np.int8]
    facts: dict[str, Any]


@dataclass(frozen=True)
class Jobs:
    settings: Settings
    shelf: Shelf

    def read(self, inputs: Inputs, guard: Guard) -> Rollcall:
        from insincere.questions import read_questions

        questions = read_questions(inputs, self.settings)
        self.shelf.put_texts(questions.texts)
        self.shelf.put("labels", questions.labels)
        test_ids = questions.ids[len(questions.labels) :].to_pylist()
        return Rollcall(test_ids, questions.labels, questions.facts())

    def tokens(self, guard: Guard) -> tuple[int, int]:
        gc.disable()  # millions of small lists, none in a cycle
        tokens = tokenize(self.shelf.texts(), self.settings)
        self.shelf.put("tokens", tokens)
        return len(tokens.numbers), len(tokens.counts)

    def vectors(self, file: VectorFile, guard: Guard) -> tuple[float, str]:
        """The share of tokens that got a vector, and why the scan ended early, if it did."""
        gc.disable()
        blocks = head_start(file, lambda: self.shelf.has("tokens"), guard)
        tokens = self.shelf.get("tokens")
        embedding = embed(file, blocks, tokens, self.settings, guard)
        if embedding.found.any():
            self.shelf.put(f"vectors {file.name}", embedding)
        return float(np.average(embedding.found, weights=tokens.counts)), embedding.loss

    def sentiment(self, guard: Guard) -> tuple[str, int]:
        """Whose lexicon was used, and how many rows the deadline left unscored."""
        from insincere.sentiment import compound_scores, find_lexicon

        source, lexicon = find_lexicon()
        texts = self.shelf.texts()[: len(self.shelf.get("labels"))]
        compound = compound_scores(texts, lexicon, guard)
        self.shelf.put("compound", compound)
        return source, int(np.isnan(compound).sum())

    def linear(self, split: Split, guard: Guard) -> NDArray[np.float64]:
        from insincere.linear import linear_logits

        return linear_logits(self.shelf.get("tokens"), self.shelf.get("labels"), split, guard)

    def load_framework(self, device: Device, guard: Guard) -> None:
        from insincere.engine import claim

        claim(device)

    def measure(self, device: Device, order: Order, guard: Guard) -> Speed:
        return resident_trainer(self, device).measure(order, self.shelf.get("lesson"), guard)

    def train(self, device: Device, order: Order, guard: Guard) -> Member:
        return resident_trainer(self, device).train(order, self.shelf.get("lesson"), guard)

    def features(self) -> Features:
        labels = self.shelf.get("labels")
        scored = self.shelf.has("compound")
        return Features(
            self.settings,
            labels,
            self.shelf.get("tokens"),
            [self.shelf.get(f"vectors {name}") for name in self.shelf.get("vector names")],
            self.shelf.get("compound") if scored else np.full(len(labels), np.nan),
        )


@lru_cache(maxsize=1)
def resident_trainer(jobs: Jobs, device: Device) -> "Trainer":
    from insincere.training import Trainer

    return Trainer(jobs.features(), device)
