from collections import Counter
from importlib import resources


def count(line: str) -> Counter[str]:
    stop_words = resources.files("wordcount").joinpath("stop_words.txt").read_text().split()
    return Counter(word for word in line.lower().split() if word not in stop_words)
