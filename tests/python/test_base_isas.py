"""The base ops' tests again, on each instruction set that is narrower than this CPU's."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__)
WIDER = {"generic": "avx2", "avx2": "avx512f"}
"""For each instruction set, the CPU flag that makes another the default."""


@pytest.mark.parametrize("isa", WIDER)
def test_a_narrower_instruction_set_passes(isa):
    if WIDER[isa] not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU has nothing wider than {isa}")
    topics = (
        "elementwise",
        "functions",
        "reduction",
        "lines",
        "updates",
        "shapes",
        "matmul",
        "random",
    )
    files = [str(HERE.with_name(f"test_base_{topic}.py")) for topic in topics]
    large = HERE.with_name("test_large_calls.py")
    files += [
        f"{large}::test_threads_change_no_bit_of_a_product",
        f"{large}::test_the_lapack_kernel_is_right_and_threads_change_no_bit",
    ]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-x", "-p", "no:cacheprovider", *files],
        env=os.environ | {"TENON_ISA": isa},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
