"""Sends objects to a worker and back. It is a program, so that its fork has no threads from other tests."""

import multiprocessing
import sys

import numpy as np
from systems import assert_close, general, random

import resolvent as rv


def work(solver, matrix, b):
    matrix.update(2 * matrix)
    x, report = solver.solve(b)
    return x, report, solver


def main(method, device):
    A, b = general(), random(196)
    matrix = rv.SparseMatrix(A, device=device)
    solver = rv.Solver(matrix, preconditioner="ilu", rtol=1e-12)
    with multiprocessing.get_context(method).Pool(1) as pool:
        x, report, returned = pool.apply_async(work, (solver, matrix, rv.Vector(b, device=device))).get(100)
    expected = np.linalg.solve(2 * A.toarray(), b)
    assert report.converged and report.preconditioner == "ilu"
    assert report.device == ("cpu" if (method, device) == ("fork", "gpu") else device)
    assert_close(x.to_numpy(), expected, 1e-9)
    assert_close(returned.solve(b)[0], expected, 1e-9)
    assert_close(solver.solve(b)[0], 2 * expected, 1e-9)


if __name__ == "__main__":
    main(*sys.argv[1:])
