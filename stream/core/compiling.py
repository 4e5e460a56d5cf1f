"""How Python is compiled with Numba, and how compiled code reaches arrays.

Compiled functions pass each other only numbers and NumPy records. A record is one pointer, where
an array is seven words and a reference count. So a record holds each array's address and size, and
a `column` turns these back into an array, which NUMBA_BOUNDSCHECK checks like any other.
"""

import hashlib
import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import cgutils as _cgutils
from numba.core import types
from numba.extending import intrinsic, register_jitable

log = logging.getLogger(__name__)
cgutils: Any = _cgutils

# An element of a structured array. In compiled code its fields are attributes.
type Struct = Any
type Array = np.typing.NDArray[Any]

_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": True}

# For compiled code: Numba would compile a function again for each narrower type of number.
int64 = cast(Callable[[Any], int], np.int64)

# An array's address and its number of items.
PLACE = np.dtype((np.int64, 2))


def _cache_folder() -> Path:
    """Numba only watches a function's own file, so each version of the source gets a folder."""
    stream, digest = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted(stream.glob("*/*.py")):
        if b"stream.core.compiling" in (source := path.read_bytes()):
            digest.update(source)
    digest.update(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    base = os.environ.get("NUMBA_CACHE_DIR") or users / "querygram" / "compiled"
    return Path(base, digest.hexdigest()[:16])


CACHE_FOLDER = _cache_folder()
numba.config.CACHE_DIR = str(CACHE_FOLDER)  # type: ignore[attr-defined]


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only compiled code calls."""
    return register_jitable(**_OPTIONS)(function)


class Entry:
    """A compiled function that Python calls. It is loaded, or compiled, when first needed."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...], gil: bool) -> None:
        self._function, self._arguments, self._gil = function, arguments, gil
        self._loaded: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._loaded or self.load())(*arguments)

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    def load(self) -> Callable[..., Any]:
        """The machine code itself, which doesn't check the types of its arguments."""
        if self._loaded is None:
            if not any(CACHE_FOLDER.glob(f"*/*.{self._function.__name__}-*.nbi")):
                _say_compiling()
            jit = numba.njit(cache=True, nogil=not self._gil, **_OPTIONS)
            self._dispatcher = jit(self._function)
            self._loaded = self._dispatcher.compile(tuple(map(numba.typeof, self._arguments)))
        return self._loaded


ENTRIES: list[Entry] = []


def entry(*examples: Any, gil: bool = True) -> Callable[[Callable[..., Any]], Entry]:
    """`examples` are arguments of the only types that the function is called with."""

    def declare(function: Callable[..., Any]) -> Entry:
        ENTRIES.append(Entry(function, examples, gil))
        return ENTRIES[-1]

    return declare


@cache
def _say_compiling() -> None:
    log.info("compiling, which takes up to half a minute, once")


def new_record(layout: np.dtype[Any]) -> Struct:
    return np.zeros(1, layout)[0]


def place_of(array: Array) -> tuple[int, int]:
    """Whoever stores this in a record must keep the array alive."""
    return array.__array_interface__["data"][0], array.size


def _intrinsic(typing: Callable[..., Any]) -> Callable[..., Any]:
    """Its callers don't pass the first argument of `typing`."""
    return cast(Callable[..., Any], intrinsic(typing))


def record_at(layout: np.dtype[Any]) -> Callable[[int], Struct]:
    """For compiled code: the record at an address. Passing a large one costs microseconds."""
    record_type = numba.from_dtype(layout)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(record_type))

    return _intrinsic(lambda _, address: (record_type(types.int64), generate))


def column(field: str, item: Any) -> Callable[[Struct], Array]:
    """For compiled code: the array whose PLACE a record holds in a field."""
    array_type = types.Array(numba.from_dtype(np.dtype(item)), 1, "C")

    def typing(_: Any, record: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            number = context.get_value_type(types.int64)
            at = record.offset(field)
            address, size = (
                builder.load(cgutils.get_record_member(builder, arguments[0], offset, number))
                for offset in (at, at + 8)
            )
            array = context.make_array(array_type)(context, builder)
            step = context.get_constant(types.intp, np.dtype(item).itemsize)
            data = builder.inttoptr(address, array.data.type)
            context.populate_array(
                array, data=data, shape=[size], strides=[step], itemsize=step, meminfo=None
            )
            return array._getvalue()

        return array_type(record), generate

    return _intrinsic(typing)


@_intrinsic
def eight_bytes(_: Any, text: Any, at: Any) -> Any:
    """For compiled code: `text[at : at + 8]` as a number that sorts as the bytes do."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array = context.make_array(text)(context, builder, arguments[0])
        number = context.get_value_type(types.uint64)
        pointer = _bytes_at(context, builder, array, arguments[1], number(8))
        return builder.bswap(builder.load(builder.bitcast(pointer, number.as_pointer()), align=1))

    return types.uint64(text, types.int64), generate


@_intrinsic
def copy_bytes(_: Any, target: Any, at: Any, source: Any, start: Any, size: Any) -> Any:
    """For compiled code: `target[at : at + size] = source[start : start + size]`, but quicker."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        arrays = [
            context.make_array(kind)(context, builder, arguments[n])
            for kind, n in ((target, 0), (source, 2))
        ]
        to = _bytes_at(context, builder, arrays[0], arguments[1], arguments[4])
        origin = _bytes_at(context, builder, arrays[1], arguments[3], arguments[4])
        cgutils.raw_memcpy(builder, to, origin, arguments[4], 1)
        return builder.add(arguments[1], arguments[4])

    return types.int64(target, types.int64, source, types.int64, types.int64), generate


def _bytes_at(context: Any, builder: Any, array: Any, at: Any, size: Any) -> Any:
    if context.enable_boundscheck:
        room = builder.add(array.nitems, at.type(1))
        for place in (at, size, builder.add(at, size)):
            cgutils.do_boundscheck(context, builder, place, room)
    return builder.gep(array.data, [at])
