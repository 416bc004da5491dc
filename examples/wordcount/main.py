"""Prints the commonest words of a text, counted by two processes."""

from collections import Counter
from multiprocessing import Pool

from wordcount.counting import count

LINES = ["A kernel is a script", "The kernel runs the script", "Push the kernel"]

if __name__ == "__main__":
    with Pool(2) as pool:
        total = sum(pool.map(count, LINES), Counter[str]())
    for word, times in total.most_common(2):
        print(word, times)
