"""A whole process that factors one small matrix from a file: `tenon call`, and Python."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from bench import harness

SCRIPT = "import numpy as np; np.save('l.npy', np.linalg.cholesky(np.load('a.npy')))"


def process(folder: Path, *command: str | Path) -> harness.Timed:
    def run() -> None:
        subprocess.run(command, cwd=folder, check=True)

    def result() -> np.ndarray:
        (folder / "l.npy").unlink(missing_ok=True)
        run()
        return np.load(folder / "l.npy")

    return harness.Timed(result, harness.timed(run).seconds)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    program = harness.BUILD / "cli" / "tenon"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "a.npy", np.eye(3) + 1)
        with harness.Table("startup", "Start-up", options) as table:
            table.seconds *= 5
            table.compare(
                "tenon call la.cholesky, 3×3, whole process",
                process(folder, program, "call", "la.cholesky", "a.npy", "-o", "l.npy"),
                {"NumPy": process(folder, sys.executable, "-c", SCRIPT)},
                target=30,
            )


if __name__ == "__main__":
    main()
