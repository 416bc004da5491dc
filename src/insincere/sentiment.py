"""The auxiliary target: NLTK's VADER compound score, with NLTK's rules and cheaper splitting."""

import string
from collections.abc import Sequence
from functools import cache
from importlib import resources, util
from unittest.mock import patch

import nltk
import numpy as np
import pyarrow as pa
from nltk.sentiment import vader
from numpy.typing import NDArray

from insincere.budget import Guard
from insincere.errors import UserError

NLTK_LEXICON = "sentiment/vader_lexicon.zip/vader_lexicon/vader_lexicon.txt"
ROWS_A_CHECK = 10_000
PUNCTUATION = frozenset(string.punctuation)


def find_lexicon() -> tuple[str, str]:
    """Whose lexicon is installed, and its text."""
    try:
        return "nltk", nltk.data.load(NLTK_LEXICON)
    except LookupError:
        if not util.find_spec("vaderSentiment"):
            raise UserError(
                "found no VADER lexicon: pip install vaderSentiment, or set sentiment_weight=0"
            ) from None
    file = resources.files("vaderSentiment") / "vader_lexicon.txt"
    return "vaderSentiment", file.read_text(encoding="utf-8").strip()


def compound_scores(texts: pa.StringArray, lexicon: str, guard: Guard) -> NDArray[np.float64]:
    """From -1 to 1, and NaN for the rows that the deadline left unscored."""
    scores = np.full(len(texts), np.nan)
    analyzer = Analyzer(lexicon)
    with patch.object(vader, "SentiText", SplitText):
        for start in range(0, len(texts), ROWS_A_CHECK):
            rows = slice(start, start + ROWS_A_CHECK)
            scores[rows] = list(map(analyzer.compound, texts[rows].to_pylist()))
            if not guard.allows(min(rows.stop, len(texts)), len(texts)):
                break
    return scores


class Words(dict[str, str]):
    """Each chunk of text as VADER sees it, worked out once. NLTK builds a table for every text."""

    def __init__(self, lexicon: dict[str, float]) -> None:
        self.lexicon = lexicon
        self.in_lexicon: set[str] = set()

    def __missing__(self, chunk: str) -> str:
        word = chunk if len(chunk) > 1 else ""
        core = word.strip(string.punctuation)
        if core != word and len(core) > 1 and PUNCTUATION.isdisjoint(core):
            before, _, after = word.partition(core)
            if not (before and after) and before + after in vader.VaderConstants.PUNC_LIST:
                word = core
        if word.lower() in self.lexicon:
            self.in_lexicon.add(word)
        self[chunk] = word
        return word


class Text(str):
    """A text that carries its words through NLTK's `polarity_scores` to `SplitText`."""

    words: list[str]


class SplitText:
    """Stands in for NLTK's `SentiText`."""

    def __init__(self, text: Text, *_: object) -> None:
        self.words_and_emoticons = text.words
        self.is_cap_diff = 0 < sum(map(str.isupper, text.words)) < len(text.words)


class Analyzer(vader.SentimentIntensityAnalyzer):  # type: ignore[misc]
    def __init__(self, lexicon: str) -> None:
        self.lexicon_file = lexicon
        self.lexicon = self.make_lex_dict()
        self.words = Words(self.lexicon)
        self.constants = vader.VaderConstants()
        negated = cache(self.constants.negated)  # asked about the same few words, again and again

        def remembered(words: Sequence[str]) -> bool:
            return bool(negated(tuple(words)))

        self.constants.negated = remembered

    def compound(self, text: str) -> float:
        words = list(filter(None, map(self.words.__getitem__, text.split())))
        if self.words.in_lexicon.isdisjoint(words):
            return 0.0
        carrier = Text(text)
        carrier.words = words
        return float(self.polarity_scores(carrier)["compound"])
