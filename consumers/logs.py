"""Log lines go to standard error, one line each."""

import logging


def printable(text: str) -> str:
    """Text that can't move a terminal's cursor, or start a line of its own."""
    if text.isprintable():
        return text
    # Some scripts are spelt with the two joiners.
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))


def start_logging(*, timed: bool) -> None:
    handler = logging.StreamHandler()
    prefix = "%(asctime)s %(levelname)s " if timed else ""
    handler.setFormatter(_OneLine(f"{prefix}%(message)s"))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    for ours in ("stream", "consumers"):
        logging.getLogger(ours).setLevel(logging.INFO)
    # Faust's classes log every step of their start under the module that subclasses them.
    for module in ("faust_app", "faust_overrides"):
        logging.getLogger(f"consumers.kafka.{module}").setLevel(logging.ERROR)
    # It logs every retry while a broker is down. The worker reports that once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
