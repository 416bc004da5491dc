"""NLTK's VADER compound score, with NLTK's rules and cheaper splitting."""

import math
import string
from functools import cache
from importlib import resources, util
from itertools import compress, count, repeat

from insincere.errors import UserError
from insincere.optional_imports import hiding

with hiding("scipy", "sklearn"):
    import nltk
    from nltk.sentiment import vader

NLTK_LEXICON = "sentiment/vader_lexicon.zip/vader_lexicon/vader_lexicon.txt"
PUNCTUATION = frozenset(string.punctuation)
RULES = vader.VaderConstants
# NLTK's rules change a word's valence only if one of these is near it, or it is in capitals.
# A phrase cannot occur without its longest word.
MODIFIERS = {"least", "so", "this", *RULES.NEGATE} | {
    max(phrase.split(), key=len) for phrase in (*RULES.BOOSTER_DICT, *RULES.SPECIAL_CASE_IDIOMS)
}
WORDS_BEFORE, WORDS_AFTER = 3, 2  # how far those rules look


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


@cache
def installed_analyzer() -> "Analyzer":
    return Analyzer(find_lexicon()[1])


class Words(dict[str, str]):
    """Each chunk of text as VADER sees it, worked out once. NLTK builds a table for every text."""

    def __init__(self, lexicon: dict[str, float]) -> None:
        self.lexicon = lexicon
        # Of the words met so far, in the case that they had:
        self.valences: dict[str, float] = {}
        self.modifiers: set[str] = set()

    def __missing__(self, chunk: str) -> str:
        word = chunk if len(chunk) > 1 else ""
        core = word.strip(string.punctuation)
        if core != word and len(core) > 1 and PUNCTUATION.isdisjoint(core):
            before, _, after = word.partition(core)
            if not (before and after) and before + after in RULES.PUNC_LIST:
                word = core
        lower = word.lower()
        if lower in self.lexicon and lower not in RULES.BOOSTER_DICT:
            self.valences[word] = self.lexicon[lower]
        if lower in MODIFIERS or "n't" in lower or (word in self.valences and word.isupper()):
            self.modifiers.add(word)
        self[chunk] = word
        return word


class SplitText:
    """Stands in for NLTK's `SentiText`."""

    def __init__(self, words: list[str]) -> None:
        self.words_and_emoticons = words
        self.is_cap_diff = any(map(str.isupper, words)) and not all(map(str.isupper, words))


class Analyzer(vader.SentimentIntensityAnalyzer):  # type: ignore[misc]
    def __init__(self, lexicon: str) -> None:
        self.lexicon_file = lexicon
        self.lexicon = self.make_lex_dict()
        self.constants = vader.VaderConstants()
        self.words = Words(self.lexicon)
        negated = cache(self.constants.negated)  # asked about the same few words, again and again
        self.constants.negated = lambda words: negated(tuple(words))

    def compound(self, text: str) -> float:
        """As `polarity_scores`, but NLTK's rules are asked only where they can make a change."""
        words = list(filter(None, map(self.words.__getitem__, text.split())))
        if self.words.valences.keys().isdisjoint(words):
            return 0.0
        valences = list(map(self.words.valences.get, words, repeat(0.0)))
        if not self.words.modifiers.isdisjoint(words):
            self.apply_modifiers(words, valences)
        if "but" in text.lower():
            valences = self._but_check(words, valences)
        if total := sum(filter(None, valences)):
            total += math.copysign(self._punctuation_emphasis(total, text), total)
        return float(round(self.constants.normalize(total), 4))

    def apply_modifiers(self, words: list[str], valences: list[float]) -> None:
        for index in compress(count(), map(self.words.valences.__contains__, words)):
            word = words[index]
            first = words.index(word)  # NLTK judges a repeated word where it first stands
            near = words[max(first - WORDS_BEFORE, 0) : first + WORDS_AFTER + 1]
            if self.words.modifiers.isdisjoint(near):
                continue
            if word.lower() == "kind" and " ".join(words[first : first + 2]).lower() == "kind of":
                valences[index] = 0.0
            else:
                [valences[index]] = self.sentiment_valence(0, SplitText(words), word, first, [])
