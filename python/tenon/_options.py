"""Choosing how calls run, and recording them."""

import contextlib
import operator
import os
from collections.abc import Iterator
from typing import Any

from tenon import _core


def make_settings(**chosen: Any) -> _core.Settings:
    """Settings of the choices that are not None."""
    chosen = {name: value for name, value in chosen.items() if value is not None}
    for name in ("threads", "memory_cap"):
        if name in chosen and operator.index(chosen[name]) < 1:
            raise ValueError(f"{name} must be at least 1, but is {chosen[name]}")
    return _core.Settings(**chosen)


@contextlib.contextmanager
def _adding(**chosen: Any) -> Iterator[None]:
    chosen = {name: value for name, value in chosen.items() if value is not None}
    outer = _core.get_for_thread(_core.current_settings)
    settings = make_settings(**(outer.chosen if outer else {}) | chosen)
    token = _core.set_for_thread(_core.current_settings, settings)
    try:
        yield
    finally:
        _core.current_settings.reset(token)


def options(
    *,
    kernel: str | None = None,
    threads: int | None = None,
    memory_cap: int | None = None,
    device: str | None = None,
) -> contextlib.AbstractContextManager[None]:
    """Sets, for a `with` block on this thread, how ops and compiled programs run.

    `kernel` names the kernel that each eager op must use. `memory_cap` limits the bytes that one
    call may hold. `device` is where ops without operands put their results.
    """
    return _adding(kernel=kernel, threads=threads, memory_cap=memory_cap, device=device)


def trace(path: str | os.PathLike[str]) -> contextlib.AbstractContextManager[None]:
    """Writes the kernels that a `with` block runs on this thread to `path`, as a Chrome trace."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(
            f"trace() writes a profile, and takes its path, but got {type(path).__name__}; "
            "the trace of a matrix is tenon.sum(tenon.diagonal(matrix))"
        )
    return _recording(path)


@contextlib.contextmanager
def _recording(path: str | os.PathLike[str]) -> Iterator[None]:
    recording = _core.Trace()
    with open(path, "w", encoding="utf-8") as file:
        try:
            with _adding(trace=recording):
                yield
        finally:
            file.write(str(recording))
