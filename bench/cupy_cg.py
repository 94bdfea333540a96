#!/usr/bin/env python3
"""Time resolvent.cg and resolvent.solve, set-up included, beside CuPy's cg on the same CuPy arrays.

usage: cupy_cg.py [NAME]     a definite system of problems.py; by default diffusion100

Each time is the best of five calls, after one that warms up. Only the memory pools are kept between calls.
Every x is checked against the tolerance with CuPy's own product.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy
import cupyx.scipy.sparse as sparse
import cupyx.scipy.sparse.linalg as linalg
import numpy as np
from problems import SUITE

import resolvent

RTOL = 1e-8
REPEATS = 5


def timed(solve: Callable[[], Any]) -> tuple[float, Any]:
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    x, _ = solve()
    cupy.cuda.Device().synchronize()
    return time.perf_counter() - start, x


def main(name: str = "diffusion100") -> None:
    build, size = SUITE[name]
    rng = np.random.default_rng(1)
    A = sparse.csr_matrix(build(size, rng))
    b = cupy.asarray(rng.random(A.shape[0]))
    scales = 1 / A.diagonal()
    jacobi = {
        "a CSR matrix": sparse.diags(scales).tocsr(),
        "a LinearOperator": linalg.LinearOperator(A.shape, lambda r: scales * r, dtype=A.dtype),
    }

    def best_seconds(label: str, solve: Callable[[], Any]) -> float:
        first, x = timed(solve)
        best = min(timed(solve)[0] for _ in range(REPEATS))
        residual = float(cupy.linalg.norm(b - A @ x) / cupy.linalg.norm(b))
        print(f"{label:44} {1e3 * best:8.1f} ms   first call {1e3 * first:7.1f} ms   residual {residual:.2e}")
        if not residual <= 1.01 * RTOL:
            sys.exit(f"{label} missed the tolerance")
        return best

    def times_of(library: str, cg: Any) -> list[float]:
        calls = {form: partial(cg, A, b, rtol=RTOL, M=M) for form, M in jacobi.items()}
        return [best_seconds(f"{library}'s cg, Jacobi as {form}", call) for form, call in calls.items()]

    print(f"{name}: {A.shape[0]} rows, rtol {RTOL}, CuPy {cupy.__version__}, {resolvent.Context.default()}")
    cupys = min(times_of("CuPy", linalg.cg))
    ours = max(times_of("Resolvent", resolvent.cg))
    chosen = best_seconds("resolvent.solve", partial(resolvent.solve, A, b, rtol=RTOL))
    print(resolvent.solve(A, b, rtol=RTOL, M=jacobi["a CSR matrix"], method="cg")[1])
    print(resolvent.solve(A, b, rtol=RTOL)[1])
    print(
        f"against the faster of CuPy's: the slower of our cg {cupys / ours:.2f}×, solve {cupys / chosen:.2f}×"
    )


if __name__ == "__main__":
    if len(sys.argv) > 2 or not set(sys.argv[1:]) <= SUITE.keys():
        sys.exit(__doc__)
    main(*sys.argv[1:])
