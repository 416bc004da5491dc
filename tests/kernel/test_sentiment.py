from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.sentiment.vader import SentimentIntensityAnalyzer, VaderConstants

from insincere.data.inputs import find_inputs
from insincere.data.questions import read_questions
from insincere.features import sentiment, targets
from insincere.settings import Settings

LEXICON = sentiment.find_lexicon()[1]
OURS = sentiment.Analyzer(LEXICON)
with patch("nltk.data.load", return_value=LEXICON):
    THEIRS = SentimentIntensityAnalyzer()

PLAIN = "good bad hate love kind of but not never so this at least very sort isn't a I :) :D <3 no"
PHRASES = [*PLAIN.split(), *VaderConstants.SPECIAL_CASE_IDIOMS, "kind of", "barely", "caf\xe9"]
PHRASES += ["just enough", "sort of", "without", "and then", "one two three"]
marks = st.sampled_from([""] * 12 + [*VaderConstants.PUNC_LIST, "(", "...", "#"])
cases = st.sampled_from([str, str, str.upper, str.title])
chunks = st.builds(
    lambda before, case, phrase, after, gap: before + case(phrase) + after + gap,
    marks, cases, st.sampled_from(PHRASES), marks, st.sampled_from("     \n\xa0\x1c-"),
)  # fmt: skip


@pytest.mark.slow
@settings(max_examples=1500)
@given(st.lists(chunks, max_size=10).map("".join) | st.text())
def test_every_score_equals_nltks(text):
    assert OURS.compound(text) == THEIRS.polarity_scores(text)["compound"]


def test_every_question_scores_as_in_nltk(data):
    texts = read_questions(find_inputs(data), Settings()).texts
    expected = [THEIRS.polarity_scores(text)["compound"] for text in texts.to_pylist()]
    assert targets.sentiment(texts.to_pylist()) == [(score + 1) / 2 for score in expected]


@pytest.mark.parametrize(
    ("effect", "source"), [(["good\t2"], "nltk"), (LookupError, "vaderSentiment")]
)
def test_nltks_lexicon_comes_first(effect, source):
    with patch("nltk.data.load", side_effect=effect):
        name, lexicon = sentiment.find_lexicon()
    assert name == source
    assert sentiment.Analyzer(lexicon).compound("good") > 0
