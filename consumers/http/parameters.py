"""The routes' parameters. A description is also what a wrong value is told."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from litestar import Request
from litestar.di import NamedDependency
from litestar.params import QueryParameter, SkipValidation

from consumers.http.resources import Resources
from stream.core.search import MAX_CATEGORY_CHARS, MAX_QUERY_CHARS
from stream.suggest.options import MODELS

# Not `type` statements: Litestar reads these when it builds the routes.
AnyRequest = Request[Any, Any, Any]
Given = NamedDependency[SkipValidation[Resources]]


def about(description: str, **constraints: Any) -> QueryParameter:
    return QueryParameter(description=description, **constraints)


def up_to(most: int) -> QueryParameter:
    return about(f"A whole number from 1 to {most:,}.", ge=1, le=most)


if TYPE_CHECKING:
    type _Model = str
else:
    _Model = Literal[(*MODELS, "")]

# One that isn't given is "", and not None, which Litestar would also read from "null".
Typed = Annotated[
    str,
    about(
        f"What was typed, up to {MAX_QUERY_CHARS:,} characters. A trailing space asks for the "
        "next word.",
        max_length=MAX_QUERY_CHARS,
    ),
]
Limit = Annotated[int, up_to(100)]
Segment = Annotated[str, about("The segment. One that isn't public needs a token.")]
Window = Annotated[str, about("One of the store's windows, such as 1h.")]
Model = Annotated[_Model, about(f"The language model: {', '.join(MODELS)}.")]
Previous = Annotated[str, about("The user's last search. It raises related ones, and isn't kept.")]
EntityType = Annotated[str, about("Only entities of this type.", name="type")]
Category = Annotated[
    str,
    about(
        f"Only lines of this category, a name of up to {MAX_CATEGORY_CHARS} characters.",
        max_length=MAX_CATEGORY_CHARS,
    ),
]
Explain = Annotated[bool, about("1 or true adds `why` to each result; 0 or false doesn't.")]
Categories = Annotated[bool, about("1 or true adds each line's `categories`; 0 or false doesn't.")]
Highlight = Annotated[bool, about("1 or true adds each line's `matches`; 0 or false doesn't.")]
Prefix = Annotated[str, about("Only what begins so.")]
