"""The emulator's panel, for the tests that look at streams, waits and memory."""

import ctypes
import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "python"))  # For base_support.


class Panel(ctypes.Structure):
    """The struct emulator_panel."""

    _fields_ = (
        ("capacity", ctypes.c_int64),
        ("allocated", ctypes.c_int64),
        ("waits", ctypes.c_int64),
        ("only_stream", ctypes.c_void_p),
        ("capturing", ctypes.c_bool),
        ("factorings", ctypes.c_int64),
        ("handles", ctypes.c_int64),
    )


@pytest.fixture
def emulator():
    folder = os.environ.get("TENON_TEST_EMULATOR")
    if not folder:
        pytest.skip("it needs the emulator, and not a GPU")
    panel = Panel.in_dll(ctypes.CDLL(f"{folder}/libemulated_gpu.so"), "emulator")
    capacity = panel.capacity
    panel.waits = 0
    yield panel
    panel.capacity, panel.only_stream, panel.capturing = capacity, None, False
