"""Exceptions as Tenon's statuses, and back."""

import contextlib
import re
import threading
import traceback
from typing import NoReturn

import numpy as np


class PluginError(RuntimeError):
    """A plugin, a config file or an op's definition was refused."""

    __module__ = "tenon"


class LinAlgError(np.linalg.LinAlgError):
    """A matrix is singular or not positive definite."""

    __module__ = "tenon"

    index: tuple[int, ...] | None = None
    """The matrix's place in the batch: () if it is alone, and None if the op does not say."""


class Untraceable(TypeError):
    """Plain NumPy would not have raised it, so it ends a trace even if the function catches it."""


# By the numbers of <tenon/types.h>, each before its base classes. Any other is a RuntimeError.
_EXCEPTIONS: dict[int, type[BaseException]] = {
    7: LinAlgError,
    1: ValueError,
    2: TypeError,
    4: NotImplementedError,
    5: MemoryError,
    6: PluginError,
    10: OSError,
    11: KeyboardInterrupt,
}
_NOT_FOUND = 3
_KERNEL_ERROR = 8
_REPORT_BYTES = 3000  # A tn_error has room for these, and for the place and the op.

# What the last Python op on this thread raised, and the report that stands for it in a tn_error.
_raised = threading.local()


def to_status(error: BaseException) -> tuple[int, bytes]:
    """Reports a Python op's exception to the runtime: the cause first, then the traceback."""
    if isinstance(error, SystemExit):
        cause, error = error, RuntimeError(f"a Python op called sys.exit({error.code!r})")
        error.__cause__ = cause

    def encode(lines: list[str]) -> bytes:
        return "".join(lines).rstrip().encode(errors="backslashreplace").replace(b"\0", b"\\0")

    report = encode(traceback.format_exception_only(error))[: _REPORT_BYTES // 3]
    if error.__traceback__ or error.__cause__:
        room = _REPORT_BYTES - len(report)
        report += b"\n" + encode(traceback.format_exception(error))[-room:]
    _raised.last = report, error
    statuses = (status for status, kind in _EXCEPTIONS.items() if isinstance(error, kind))
    return next(statuses, _KERNEL_ERROR), report


def from_status(status: int, message: bytes, op: bytes) -> BaseException:
    """The exception for a tn_error: a Python op's own, if that is what it reports."""
    report, error = vars(_raised).pop("last", (b"", None))
    if error is not None and op and report in message:
        place = message.partition(report)[0].decode(errors="replace").rstrip(": ")
        with contextlib.suppress(AttributeError, TypeError):  # A frozen one takes no note.
            if f"in {place}" not in getattr(error, "__notes__", ()):
                error.add_note(f"in {place}")
        return error

    kind = _EXCEPTIONS.get(status, RuntimeError)
    if status == _NOT_FOUND:
        kind = NotImplementedError if op else ValueError
    error = kind(message.decode(errors="replace"))
    if isinstance(error, LinAlgError):
        error.index = _failed_item(str(error).partition(f"{op.decode()}: ")[2])
    return error


def _failed_item(cause: str) -> tuple[int, ...] | None:
    """A tn_error has no field for it, but `tn_fail_item` and `flow.map` write it in fixed ways.

    A map that runs its items one by one names its item last, after those of the maps within it.
    """
    own = re.match(r"(?:\w+ \[(\d+(?:, \d+)*)\]|matrix) ", cause)
    if not own:
        return None
    outer = re.findall(r", for item \[(\d+)\] of the map", cause)
    return tuple(map(int, [*reversed(outer), *re.findall(r"\d+", own[1] or "")]))


def refuse_no_axes(axis: object, subject: str = "") -> NoReturn:
    raise ValueError(
        f"{subject}must not be {axis!r}, which is no axis to NumPy but every axis here; "
        "pass None for every axis"
    )


def describe_refusal(use: str, advice: str) -> str:
    return f"a Value has no elements until its program runs, so {use}; {advice}"
