"""Training rows a second on one core, beside PyTorch's own GRU and LSTM. Needs `pip install torch`.

Both sides get the same batches of real texts and the same network around the RNN. With packed
sequences PyTorch computes what the kernel does. With padded ones it is quicker, but its backward
direction then reads the padding.
"""

import argparse
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import hardware
from insincere.data.inputs import find_inputs
from insincere.data.questions import read_questions
from insincere.data.split import Rows
from insincere.features.tokens import tokenize
from insincere.models.recipe import SIZES, Recipe, recipe_for
from insincere.settings import Settings
from insincere.training.batches import Batcher
from insincere.training.devices import Device
from kernelpack.lab.tables import table

DIMENSIONS, TEXTS, WARM_UP_STEPS = 604, 50_000, 2
ROWS_TIMED, TRIALS = 3072, 3


@dataclass(frozen=True)
class Case:
    recipe: Recipe
    batcher: Batcher
    vectors: NDArray[np.float16]
    targets: NDArray[np.float32]


Step = Callable[[Rows], None]


def kernel_step(case: Case) -> Step:
    from insincere.models.network import embedding_layer
    from insincere.training.engine import Engine

    embedding, [phase] = embedding_layer(case.vectors, trainable=False), case.recipe.phases
    engine = Engine(case.recipe.model, embedding, case.batcher, Device())
    return lambda rows: engine.step(rows, case.targets[rows], phase.loss_weights, 1e-3)


def pytorch_step(case: Case, packs: bool) -> Step:
    import torch
    from torch import nn
    from torch.nn import functional
    from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

    config, vectors = case.recipe.model, torch.from_numpy(case.vectors)
    project, head = nn.Linear(DIMENSIONS, config.projection), nn.Linear(2 * config.width, 2)
    offsets = nn.Embedding(max(config.tuned_words, 1), config.projection)
    cell = {"gru": nn.GRU, "lstm": nn.LSTM}[config.cell]
    rnn = cell(config.projection, config.width, bidirectional=True)
    adam = torch.optim.AdamW(nn.ModuleList([project, offsets, rnn, head]).parameters(), fused=True)

    def step(rows: Rows) -> None:
        batch = case.batcher.batch(rows, tuned_words=config.tuned_words)
        words, ranks, indices = map(torch.from_numpy, (batch.words, batch.ranks, batch.forward.T))
        distinct = functional.dropout(vectors[words].float(), config.vector_dropout)
        inputs = functional.embedding(indices, (project(distinct) + offsets(ranks)).relu())
        if packs:
            packed = pack_padded_sequence(inputs, (indices > 0).sum(dim=0), enforce_sorted=False)
            states, _ = pad_packed_sequence(rnn(packed)[0])
        else:
            states, _ = rnn(inputs)
        pooled = (states - 2 * (indices == 0)[:, :, None]).max(dim=0).values
        logits = head(functional.dropout(pooled, config.dropout))
        targets = torch.from_numpy(case.targets[rows])
        adam.zero_grad()
        functional.binary_cross_entropy_with_logits(logits, targets).backward()
        adam.step()

    return step


def rows_per_second(side: Callable[[Case], Step], case: Case) -> float:
    """The best of a few trials, over batches from short to long."""
    step, size = side(case), case.recipe.values.batch
    rows = np.arange(len(case.targets))
    batches = case.batcher.shuffled(rows, max(len(rows) // size, 1), np.random.default_rng(0))
    batches, speeds = batches[: ROWS_TIMED // size], []
    for batch in batches[:WARM_UP_STEPS]:
        step(batch)
    for _ in range(TRIALS):
        started = time.perf_counter()
        for batch in batches:
            step(batch)
        speeds.append(sum(map(len, batches)) / (time.perf_counter() - started))
    return max(speeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["small", "middle"])
    arguments, settings, random = parser.parse_args(), Settings(), np.random.default_rng(0)
    texts = read_questions(find_inputs(arguments.folder), settings).texts[:TEXTS]
    tokens = tokenize(texts, settings)
    batcher = Batcher(tokens, np.empty((len(texts), 0), np.float32))
    vectors = random.normal(0, 0.5, (len(tokens.vocabulary.counts), DIMENSIONS)).astype(np.float16)
    targets = random.random((len(texts), 2), np.float32)
    os.environ.update(Device().environment, TF_CPP_MIN_LOG_LEVEL="3")
    rows = []
    # A process for each side, because the two frameworks do not share one well.
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as peer,
        ProcessPoolExecutor(1, get_context("spawn")) as kernel,
    ):
        for size, cell in ((size, cell) for size in arguments.sizes for cell in ("gru", "lstm")):
            case = Case(recipe_for(settings, SIZES[size], cell), batcher, vectors, targets)
            peers = (partial(pytorch_step, packs=packs) for packs in (True, False))
            theirs = [peer.submit(rows_per_second, side, case).result() for side in peers]
            ours = kernel.submit(rows_per_second, kernel_step, case).result()
            cells = [f"{speed:,.0f} ({ours / speed:.1f}x)" for speed in theirs]
            rows.append([f"{size}: {case.recipe.model}", f"{ours:,.0f}", *cells])
    heading = ["network", "kernel", "PyTorch, packed", "PyTorch, padded"]
    print(hardware(), table(heading, rows), sep="\n")


if __name__ == "__main__":
    main()
