"""The place in the user's code that a traced op, or an error, comes from."""

import sys
import traceback
import types
from collections.abc import Iterable
from typing import NamedTuple

from tenon._reads import is_followed


class Place(NamedTuple):
    file: str = ""
    line: int = 0  # Nowhere.


def _innermost(frames: Iterable[tuple[types.FrameType, int]]) -> Place:
    own = (Place(x.f_code.co_filename, line or 0) for x, line in frames if is_followed(x.f_globals))
    return next(own, Place())


def current_place() -> Place:
    return _innermost(traceback.walk_stack(sys._getframe()))


def locate(error: Exception, *, is_ours: bool = False) -> None:
    """Puts the user's line before the message of an error that Tenon raised beneath it.

    The user's own errors, and those of other libraries, stay as they would be without `jit`.
    """
    frames = [*traceback.walk_tb(error.__traceback__)][::-1]
    file, line = _innermost(frames)
    is_ours |= str(frames[0][0].f_globals.get("__name__")).startswith("tenon.")
    match error.args:
        case (str(message),) if line and is_ours and not message.startswith(f"{file}:"):
            error.args = (f"{file}:{line}: {message}",)
