"""A made-up corpus: chemicals end in -mab or -olol, and diseases in -itis or `syndrome`."""

import random

from stream.entities.corpus import Sentence, iob_tags

_TEMPLATES = (
    "Patients took C for D every day .",
    "The risk of D fell after a dose of C .",
    "D is common in older people .",
    "We compared C with a placebo in children .",
    "The diet and the treatment had no side effects .",
)


def _stem(choose):
    return "".join(choose("bdfgklmnprstvz") + choose("aeiou") for _ in range(2))


def sentences(count, seed=0):
    choose = random.Random(seed).choice
    made = []
    for _ in range(count):
        words, spans = [], []
        for word in choose(_TEMPLATES).split():
            if word == "C":
                name, label = [_stem(choose) + choose(["mab", "olol"])], "Chemical"
            elif word == "D":
                name, label = (_stem(choose) + choose(["itis", "son syndrome"])).split(), "Disease"
            else:
                words.append(word)
                continue
            spans.append((len(words), len(words) + len(name), label))
            words += name
        made.append(Sentence(words, spans))
    return made


def as_conll(made):
    return "".join(
        "".join(f"{w}\t{t}\n" for w, t in zip(words, iob_tags(len(words), spans), strict=True))
        + "\n"
        for words, spans in made
    )
