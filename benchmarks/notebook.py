"""The plain notebook way, as a measuring stick. Its slow habits are deliberate.

`lstm`, `multitask` and `gru` follow the notebooks behind the presets. `winner` is a plain
rendering of the first-place write-up, with three members. `tfidf` is scikit-learn's usual pair.
"""

import argparse
import io
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

from insincere.features.embeddings.files import find_vector_files
from insincere.prediction.run_record import RunRecord
from insincere.settings import resolve
from timeguard.stage import StageRecord

Array = Any


@dataclass
class Notebook:
    folder: Path
    prepare_only: bool
    seconds: dict[str, float] = field(default_factory=dict)
    rows_per_second: float = 0.0

    def __post_init__(self) -> None:
        with self.timed("read"):
            files = (self.folder / name for name in ("train.csv", "test.csv"))
            self.train, self.test = (pd.read_csv(file).fillna("_na_") for file in files)
        rows = np.arange(len(self.train))
        self.fit, self.held = train_test_split(rows, test_size=0.1, random_state=2018)

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = time.perf_counter() - start

    def all_vectors(self, name: str) -> dict[str, Array]:
        [file] = find_vector_files(self.folder, resolve({"vectors": name}))
        with file.source.open() as raw:
            rows = (line.split(" ") for line in io.TextIOWrapper(raw, "utf-8", errors="ignore"))
            return {row[0]: np.asarray(row[1:], "float32") for row in rows if len(row) == 301}

    def small_network(self, recipe: str) -> list[Array] | None:
        import keras
        from keras import layers
        from keras.src.legacy.preprocessing.text import Tokenizer

        keras.utils.set_random_seed(0)
        y = self.train[["target"]].to_numpy("float32")
        if recipe == "multitask":
            from nltk.sentiment.vader import SentimentIntensityAnalyzer

            from insincere.features.sentiment import find_lexicon

            with self.timed("sentiment"):
                with patch("nltk.data.load", return_value=find_lexicon()[1]):
                    score = SentimentIntensityAnalyzer().polarity_scores
                rows = self.train.iterrows()
                mood = [(score(row.question_text)["compound"] + 1) / 2 for _, row in rows]
            y = np.column_stack([y, mood])
        with self.timed("tokens"):
            tokenizer = Tokenizer(num_words=50_000)
            tokenizer.fit_on_texts(self.train.question_text.tolist())
            length, side = (100, "post") if recipe == "gru" else (50, "pre")
            x, x_test = (
                keras.utils.pad_sequences(
                    tokenizer.texts_to_sequences(t.question_text), length, "int32", side, side
                )
                for t in (self.train, self.test)
            )
        with self.timed("vectors"):
            vectors = self.all_vectors("glove")
            stacked = np.stack(list(vectors.values()))
            matrix = np.random.normal(stacked.mean(), stacked.std(), (50_000, stacked.shape[1]))
            for word, i in tokenizer.word_index.items():
                if i < len(matrix) and word in vectors:
                    matrix[i] = vectors[word]
            del vectors, stacked
        if self.prepare_only:
            return None

        if recipe == "gru":
            body = [layers.Bidirectional(layers.GRU(64, return_sequences=True))]
            body += [layers.GlobalMaxPooling1D(), layers.Dense(16, "relu")]
        else:
            body = [layers.SpatialDropout1D(0.1)]
            body += [layers.Bidirectional(layers.LSTM(32, return_sequences=True))]
            body += [layers.GlobalMaxPooling1D()]
        embedding = layers.Embedding(*matrix.shape, weights=[matrix], trainable=False)
        head = [layers.Dropout(0.1), layers.Dense(y.shape[1], "sigmoid")]
        model = keras.Sequential([embedding, *body, *head])
        rate, batch, epochs = (1e-3, 512, 5) if recipe == "gru" else (3e-3, 1024, 3)
        ends: list[float] = []  # of every step; the first, which compiles, is left out of the speed
        clock = keras.callbacks.LambdaCallback(
            on_train_batch_end=lambda batch, logs: ends.append(time.perf_counter())
        )
        model.compile(keras.optimizers.Adam(rate), "binary_crossentropy")
        model.fit(x[self.fit], y[self.fit], batch, epochs, verbose=0, callbacks=[clock])
        self.rows_per_second = (epochs * len(self.fit) - batch) / (ends[-1] - ends[0])
        return [model.predict(rows, 1024, verbose=0)[:, 0] for rows in (x[self.held], x_test)]

    def winner(self) -> list[Array]:
        """Cased words, 0.7 GloVe + 0.3 Paragram, BiLSTM 128, a convolution, one-cycle Nadam."""
        import keras
        import tensorflow as tf
        from keras import layers

        texts = [*self.train.question_text, *self.test.question_text]
        words = [re.findall(r"\w+|[^\w\s]", text)[:70] for text in texts]
        index = {w: i for i, w in enumerate(Counter(w for row in words for w in row), 1)}
        numbers = [[index[word] for word in row] for row in words]
        x, x_test = np.split(
            keras.utils.pad_sequences(numbers, 70, padding="post"), [len(self.train)]
        )
        matrix = np.zeros((len(index) + 1, 300), "float32")
        for name, share in (("glove", 0.7), ("paragram", 0.3)):
            vectors, unknown = (
                self.all_vectors(name),
                np.random.default_rng(0).normal(0, 0.488, 300),
            )
            for w, i in index.items():
                forms = (
                    w,
                    w.lower(),
                    w.capitalize(),
                    w.removesuffix("s"),
                    w.lower().removesuffix("s"),
                )
                matrix[i] += share * next((vectors[f] for f in forms if f in vectors), unknown)
            del vectors

        def batches() -> Iterator[tuple[Array, Array]]:
            for _ in range(5):
                for rows in np.array_split(np.random.permutation(self.fit), len(self.fit) // 512):
                    width = int(np.percentile((x[rows] > 0).sum(1), 95))
                    yield x[rows, :width], self.train.target.to_numpy("float32")[rows]

        steps, scores = 5 * (len(self.fit) // 512), []
        shapes = tf.TensorSpec((None, None), "int32"), tf.TensorSpec((None,), "float32")
        for seed in range(3):
            keras.utils.set_random_seed(seed)
            model = keras.Sequential([
                keras.Input((None,), dtype="int32"),
                layers.Embedding(*matrix.shape, weights=[matrix], trainable=False),
                layers.SpatialDropout1D(0.1),
                layers.Bidirectional(layers.LSTM(128, return_sequences=True)),
                layers.Conv1D(64, 1), layers.GlobalMaxPooling1D(),
                layers.Dense(128, "relu"), layers.Dropout(0.1), layers.Dense(1, "sigmoid"),
            ])  # fmt: skip
            cycle = keras.optimizers.schedules.CosineDecay(
                3e-4, steps * 7 // 10, warmup_target=3e-3, warmup_steps=steps * 3 // 10
            )
            model.compile(keras.optimizers.Nadam(cycle), "binary_crossentropy")
            data = tf.data.Dataset.from_generator(batches, output_signature=shapes)
            model.fit(data, steps_per_epoch=steps, shuffle=False, verbose=0)
            rows = np.vstack([x[self.held], x_test])[:, :40]
            scores.append(model.predict(rows, 1024, verbose=0)[:, 0])
        return np.split(np.mean(scores, axis=0), [len(self.held)])

    def tfidf(self) -> list[Array]:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline, make_union

        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        pieces = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), min_df=3, sublinear_tf=True
        )
        model = make_pipeline(
            make_union(words, pieces), LogisticRegression(C=4, solver="liblinear")
        )
        texts = self.train.question_text
        model.fit(texts[self.fit], self.train.target[self.fit])
        return [model.predict_proba(t)[:, 1] for t in (texts[self.held], self.test.question_text)]

    def submit(self, held_scores: Array, scores: Array, output: Path) -> float:
        """Returns the threshold."""
        grid, truth = np.arange(10, 51) / 100, self.train.target[self.held]
        cut = max(grid, key=lambda cut: f1_score(truth, held_scores > cut))
        ids = self.test[["qid"]]
        ids.assign(score=scores).to_csv(output / "test_scores.csv", index=False)
        ids.assign(prediction=(scores > cut) * 1).to_csv(output / "submission.csv", index=False)
        return float(cut)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=["lstm", "multitask", "gru", "winner", "tfidf"])
    parser.add_argument("--input", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--prepare-only", action="store_true")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    notebook = Notebook(arguments.input, arguments.prepare_only)
    special = {"winner": notebook.winner, "tfidf": notebook.tfidf}.get(arguments.recipe)
    record = RunRecord.begin({}, arguments.recipe, "")  # so that it is scored as the kernel is
    if scores := special() if special else notebook.small_network(arguments.recipe):
        record.threshold = notebook.submit(*scores, arguments.output)
    record.stages = [StageRecord(name, seconds=value) for name, value in notebook.seconds.items()]
    record.train_rows_per_second = notebook.rows_per_second
    (arguments.output / "run.json").write_text(record.as_json())


if __name__ == "__main__":
    main()
