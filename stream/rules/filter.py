"""The rules of one segment, ready to be asked about a gram's text."""

from collections.abc import Iterable

import regex

from stream.rules.profanity import Profanity
from stream.rules.rule import Rule
from stream.text.phrases import Phrases, parts_of
from stream.text.tokenizer import Tokenizer
from stream.text.words import UNSPACED_LETTER, close_up

_UNSPACED_LETTER = regex.compile(f"({UNSPACED_LETTER.pattern})", regex.V1)


class RuleFilter:
    def __init__(
        self,
        rules: Iterable[Rule],
        segment: str,
        tokenizer: Tokenizer,
        *,
        profanity: bool = True,
        allow: Iterable[str] = (),
    ) -> None:
        # A rule's text is plain even in an expert segment, where `and` would be an operator.
        plain = Tokenizer(tokenizer.language)
        texts: dict[str, list[tuple[str, str]]] = {"block": [], "forget-text": [], "pin": []}
        for rule in rules:
            if rule.segment in (None, segment) and rule.action in texts:
                folded = close_up(" ".join(plain.words(rule.text)))
                if folded:
                    texts[rule.action].append((folded, rule.text))
        self.pins = sorted(texts["pin"])
        self._forgotten = Phrases(_units(folded) for folded, _ in texts["forget-text"])
        self._blocked = Phrases(
            _units(folded) for folded, _ in texts["block"] + texts["forget-text"]
        )
        self._profanity = Profanity(plain, allow) if profanity else None

    def phrases(self) -> list[str]:
        """A text that holds none of these is never hidden."""
        return self._blocked.texts + (self._profanity.phrases() if self._profanity else [])

    def blocked(self, folded_text: str) -> bool:
        """Whether the text holds a blocked or forgotten word or phrase."""
        return bool(self._blocked) and self._blocked.occur_in(_units(folded_text))

    def forgotten(self, folded_text: str) -> bool:
        return bool(self._forgotten) and self._forgotten.occur_in(_units(folded_text))

    def hidden(self, folded_text: str) -> bool:
        """Whether public lookups must leave the text out."""
        return self.blocked(folded_text) or (
            self._profanity is not None and self._profanity.occurs_in(folded_text)
        )


def _units(folded_text: str) -> list[str]:
    """What rules are matched by.

    Where an unspaced script breaks into words depends on the neighbours, so there a rule is
    matched letter by letter.
    """
    if not folded_text.isascii():
        folded_text = _UNSPACED_LETTER.sub(r" \1 ", folded_text)
    return parts_of(folded_text)
