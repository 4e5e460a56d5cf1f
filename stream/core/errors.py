"""Errors that reach a user as one line."""


class QuerygramError(Exception):
    """Bad input or a wrong setting. The message names the cause and, if it can, the fix."""


class UnavailableError(QuerygramError):
    """Redis or Kafka can't do the work now. Trying again later may succeed."""
