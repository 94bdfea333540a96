#!/usr/bin/env python3
"""Time the loading of a Matrix Market file into CSR, beside SciPy.

usage: load.py PROGRAM MATRIX     the matrix, in any format that the program reads, is converted first
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import scipy
import scipy.io


def best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=5))


def main(program: str, matrix: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.mtx"
        subprocess.run([program, "convert", matrix, path], check=True, capture_output=True)
        ours = best_seconds(lambda: subprocess.run([program, "info", path], check=True, capture_output=True))
        scipys = best_seconds(lambda: scipy.io.mmread(path, spmatrix=False).tocsr())
        print(
            f"loading {path.stat().st_size / 1e6:.0f} MB: the whole of `resolvent info` {1e3 * ours:.0f} ms, "
            f"SciPy {scipy.__version__} {1e3 * scipys:.0f} ms, {scipys / ours:.2f}×"
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
