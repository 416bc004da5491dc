import re

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from insincere.batches import Batcher, draw_chances
from insincere.settings import Settings
from insincere.tokens import RULES, tokenize

texts = st.lists(st.text("abAB n't?,.\n\t\xa0\xe9\N{FIRE}", max_size=30), min_size=1, max_size=12)


def tokens_of(rows, **settings):
    return tokenize(pa.array(rows, pa.string()), Settings(**settings))


def words_of(rows, **settings):
    tokens = tokens_of(rows, **settings)
    return [
        [tokens.words[n] for n in row] for row in np.split(tokens.numbers, tokens.offsets[1:-1])
    ]


@given(texts, st.sampled_from(list(RULES)), st.integers(1, 12))
def test_rows_are_the_rules_applied_plainly_and_never_empty(rows, rule, length):
    plain = [[w for chunk in re.split("[ \n\t]", row) for w in RULES[rule](chunk)] for row in rows]
    expected = [row[:length] or ["<unknown>"] for row in plain]
    assert words_of(rows, tokenizer=rule, length=length) == expected


def test_the_default_keeps_case_and_punctuation_and_the_notebook_drops_them():
    rows = ["Why don't THEY?!", "???"]
    assert words_of(rows) == [["Why", "do", "n't", "THEY", "?", "!"], ["?"] * 3]
    assert words_of(rows, tokenizer="notebook") == [["why", "don't", "they"], ["<unknown>"]]


def test_words_past_the_cap_become_unknown_rather_than_vanish():
    assert words_of(["b a b c b a"], vocabulary=2) == [["b", "a", "b", "<unknown>", "b", "a"]]


@given(texts)
def test_a_batch_holds_each_row_both_ways_with_padding_last(rows):
    tokens = tokens_of(rows)
    batch = Batcher(tokens).batch(np.arange(len(rows)))
    for place, row in enumerate(np.split(tokens.numbers, tokens.offsets[1:-1])):
        padding = [0] * (batch.forward.shape[1] - len(row))
        assert batch.words[batch.forward[place]].tolist() == [*row, *padding]
        assert batch.words[batch.backward[place]].tolist() == [*row[::-1], *padding]


def test_an_epoch_has_every_row_once_in_shuffled_batches_with_little_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 60, 4000)
    batcher, rows = Batcher(tokens_of(["a " * n for n in lengths])), np.arange(4000)
    epoch = batcher.shuffled(rows, 100, random)
    widths = [lengths[group].max() for group in epoch]
    assert sorted(np.concatenate(epoch)) == list(rows)
    assert widths != sorted(widths)
    assert sum(widths) * 40 < 1.3 * lengths.sum()
    assert sorted(np.concatenate(batcher.in_length_order(rows, 500))) == list(rows)


def test_thinning_keeps_all_positives_and_prefers_doubtful_negatives():
    labels, logits = np.arange(1000) % 10 == 0, np.linspace(-9, 1, 1000)
    chances = draw_chances(labels.astype(np.int8), logits, share=0.3)
    assert (chances[labels] == 1).all()
    assert abs(chances[~labels].mean() - 0.3) < 0.01
    assert 0 < chances[1] < chances[501] < chances[-1] <= 1
