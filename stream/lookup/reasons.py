"""Why a suggestion ranks where it does, in a sentence or two."""

from stream.core.gram import ENTITY, QUERY
from stream.lookup.candidates import Candidate, Tier
from stream.lookup.results import Suggestion
from stream.text.tokenizer import Typed


def reason(
    suggestion: Suggestion,
    candidate: Candidate,
    tier: Tier,
    typed: Typed,
    view: int,
    previous: list[str],
) -> str:
    _, tail, gram, corpus = candidate
    count, text = suggestion.count, corpus.written(gram).partition("\t")[0]
    voters = f"{count:,} voter{'s' * (count != 1)}"
    if corpus.is_seed:
        parts = [f"“{text}” is in a seed; live searches overtake it."]
    elif gram[0] == QUERY:
        parts = [f"{voters} searched for exactly this."]
    elif gram[0] == ENTITY:
        parts = [f"{voters} searched for the entity “{text}”."]
    else:
        parts = [f"{voters} used “{text}” in a search."]
        if typed.words and gram[1:] == tail:
            parts.append("It backs off: the words before are not used.")
    if tier.typed is not typed:
        parts.append("A finished word is corrected.")
    elif tier.source == "fuzzy" and not tail.startswith(typed.partial):
        parts.append(f"“{typed.partial}” is read as a typo, which ranks below exact matches.")
    elif tier.source == "fuzzy":
        parts.append("It holds a likely misspelling, so it ranks below the correction.")
    if not corpus.is_seed and corpus.index.weight(gram, view) > count:
        parts.append("Recent searches count extra.")
    if not set(previous).isdisjoint(tail.split()):
        parts.append("It shares a word with the previous search.")
    return " ".join(parts)
