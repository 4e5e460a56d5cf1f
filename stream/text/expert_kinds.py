"""The further kinds of gram that a search in expert syntax votes for.

Examples are for `Xolair.prn and endometri$.tw.`; a tab separates a compound gram's parts.
"""

from typing import Final

# prn; tw. Also `ti,ab`, `tiab`, `title`, and `/` for a subject heading.
FIELD: Final = "F"
# and. Also `or`, `not`, `adj3`, `near/2`, `limit`.
OPERATOR: Final = "O"
# Two or three operators and fields in a row, joined by spaces: prn and; and tw; prn and tw.
SEQUENCE: Final = "S"
# A term's folded words: xolair; endometri.
TERM: Final = "T"
# A field, a tab, a term searched in it: prn⇥xolair.
FIELD_TERM: Final = "G"
# An operator, a tab, a term next to it: and⇥xolair; and⇥endometri.
OPERATOR_TERM: Final = "P"
# A term, a tab, a term near it in the search; both ways round: xolair⇥endometri.
COMBINED: Final = "C"
# A term, a tab, how it was written, in lower case: endometri⇥endometri$.tw.
TERM_FORM: Final = "W"

# These only serve suggestions.
# Neighbouring terms and the operator between; both ways round: xolair⇥and⇥endometri.
JOINED: Final = "J"
# As TERM_FORM, where the form had capitals: xolair⇥Xolair.prn
CASED_FORM: Final = "K"
# A field suffix as written, in lower case, with and without its last mark: .tw; .tw.; [tiab].
SUFFIX: Final = "X"
# A word that was truncated with * or $: endometri.
STEM: Final = "U"

# The name of each kind in `/top` and in reports.
EXPERT_KINDS: Final = {
    "field": FIELD,
    "operator": OPERATOR,
    "sequence": SEQUENCE,
    "term": TERM,
    "field-term": FIELD_TERM,
    "operator-term": OPERATOR_TERM,
    "combined": COMBINED,
    "term-form": TERM_FORM,
}
