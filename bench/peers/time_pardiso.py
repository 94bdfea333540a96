#!/usr/bin/env python3
"""Time oneMKL's PARDISO on systems from applications.py, in ms. Needs `pip install pypardiso`.

usage: time_pardiso.py FILE...

It is told the matrix's kind, as its users would tell it, and has OMP_NUM_THREADS threads.
"""

import ctypes
import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
import pypardiso
import scipy.sparse as sp
from numpy.typing import NDArray
from petsc_binary import read_system

Array = NDArray[Any]

DEFINITE, INDEFINITE, COMPLEX_SYMMETRIC, GENERAL, COMPLEX_GENERAL = 2, -2, 6, 11, 13
ANALYSE, FACTOR, SOLVE, RELEASE = 11, 22, 33, -1
ORDERING, PERTURBATION, SCALING, MATCHING, FROM_ZERO = 1, 9, 10, 12, 34  # Places in iparm.
PARALLEL_DISSECTION = 3

MKL = ctypes.CDLL(pypardiso.ps.libmkl._name)


def by_reference(*items: Array | int) -> list[ctypes.c_void_p]:
    arrays = (np.array([item], np.int32) if isinstance(item, int) else item for item in items)
    return [array.ctypes.data_as(ctypes.c_void_p) for array in arrays]


def with_whole_diagonal(a: sp.coo_matrix) -> sp.csr_matrix:
    rows = np.arange(a.shape[0])
    return sp.csr_matrix((np.r_[a.data, 0 * rows], (np.r_[a.row, rows], np.r_[a.col, rows])))


def solve_as(kind: int, stored: sp.csr_matrix, b: Array, x: Array) -> list[float] | None:
    """The seconds of the analysis, the factorisation and the solve; or nothing, if one of them fails."""
    handle, settings, error = np.zeros(64, np.int64), np.zeros(64, np.int32), np.zeros(1, np.int32)
    MKL.pardisoinit(*by_reference(handle, kind, settings))
    settings[[ORDERING, FROM_ZERO]] = PARALLEL_DISSECTION, 1
    settings[[SCALING, MATCHING]] = kind != DEFINITE
    settings[PERTURBATION] = 8 if kind in (INDEFINITE, COMPLEX_SYMMETRIC) else 13
    matrix = len(b), stored.data, stored.indptr, stored.indices, np.zeros(len(b), np.int32)

    def run(phase: int) -> float:
        start = time.perf_counter()
        MKL.pardiso(*by_reference(handle, 1, 1, kind, phase, *matrix, 1, settings, 0, b, x, error))
        return time.perf_counter() - start

    seconds = [run(phase) for phase in (ANALYSE, FACTOR, SOLVE) if not error[0]]
    failed = bool(error[0])
    run(RELEASE)
    return None if failed else seconds


def solve(a: sp.csr_matrix, b: Array) -> tuple[Array, list[float]]:
    """Only the kind that succeeds is timed."""
    symmetric = abs(a - a.T).max() <= 1e-13 * abs(a).max()
    if np.iscomplexobj(b):
        kinds = [COMPLEX_SYMMETRIC if symmetric else COMPLEX_GENERAL]
    else:
        kinds = [DEFINITE, INDEFINITE] if symmetric else [GENERAL]
    stored = with_whole_diagonal(sp.triu(a, format="coo") if symmetric else a.tocoo())
    x = np.zeros_like(b)
    for kind in kinds:
        if seconds := solve_as(kind, stored, b, x):
            return x, seconds
    raise RuntimeError("PARDISO failed")


def main(*files: str) -> None:
    for path in map(Path, files):
        if path.stem.endswith((".coordinates", ".gradient")):
            continue
        a, b = read_system(path)
        x, seconds = solve(a, b)
        analysis, factor, sweeps = (1e3 * part for part in seconds)
        print(
            f"pardiso {path.stem} analysis {analysis:.0f} factor {factor:.0f} solve {sweeps:.0f} "
            f"all {1e3 * sum(seconds):.0f} residual {np.linalg.norm(b - a @ x) / np.linalg.norm(b):.1e}",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
