#!/usr/bin/env python3
"""Time complete factors and a solve on one thread, beside SciPy's SuperLU, and compare their errors.

usage: superlu.py FILE...

Files that hold no square sparse matrix of under 10,000 rows are left out. The times are the processor's, so
other work on the machine disturbs them little. The error is Oettli and Prager's backward error,
max |b − Ax| / (|A| |x| + |b|), for a random solution.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # The libraries read these as they load.

import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.linalg import splu

import resolvent

MOST_ROWS = 10_000
SOLVERS: dict[str, Callable[[Any, Any], Any]] = {
    "SciPy's splu": lambda A, b: splu(A).solve(b),
    "splu": lambda A, b: resolvent.splu(A).solve(b),
    "spsolve": resolvent.spsolve,
}


def measure(solve: Callable[[Any, Any], Any], A: Any, b: Any) -> tuple[float, float]:
    """The seconds of the quickest of five runs, and the backward error."""
    times = []
    for _ in range(5):
        start = time.process_time()
        x = solve(A, b)
        times.append(time.process_time() - start)
    return min(times), np.max(abs(b - A @ x) / (abs(A) @ abs(x) + abs(b)))


def main(*files: str) -> None:
    print(f"{'ms, and backward error':36}{'rows':>6}" + "".join(f"{name:>20}" for name in SOLVERS))
    results = []
    for file in map(Path, files):
        A = scipy.io.mmread(file)
        if not sp.issparse(A) or A.shape[0] != A.shape[1] or A.shape[0] >= MOST_ROWS:
            continue
        A = sp.csc_array(A, dtype=np.result_type(A.dtype, float))
        b = A @ np.random.default_rng(0).standard_normal(A.shape[0])
        title = f"{file.name.partition('.')[0][:35]:36}{A.shape[0]:6}"
        try:
            with resolvent.Context("cpu", threads=1):
                results.append([measure(solve, A, b) for solve in SOLVERS.values()])
        except RuntimeError as error:
            print(f"{title}  {error}")
            continue
        print(title + "".join(f"{1e3 * seconds:11.2f}{error:9.0e}" for seconds, error in results[-1]))

    for place, name in list(enumerate(SOLVERS))[1:]:
        speeds = [own[0][0] / own[place][0] for own in results]
        errors = [own[place][1] / max(own[0][1], np.finfo(float).eps) for own in results]
        print(
            f"{name}: {geometric_mean(speeds):.2f} times SciPy's speed in the geometric mean of "
            f"{len(results)}, and {min(speeds):.2f} at the least; "
            f"at most {max(errors):.2g} times its error"
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
