#!/usr/bin/env python3
"""Time the ten lowest eigenpairs, to a relative residual of 1e-8, beside other libraries.

usage: eigenpairs.py [--device cpu] [--limit SECONDS] [--no-peers] FILE...

The files are PETSc's, with a positive definite matrix and a right-hand side. On a GPU the peers are CuPy's
eigsh and lobpcg, and PyTorch's lobpcg. On the CPU the peer is SciPy's eigsh with sigma=0. A GPU's peer is
stopped at the limit. The peers' tolerances are absolute, so they are told the eigenvalues' size. Our time is
the best of three calls (one for a named method), set-up included, with the matrix on the device. Every
result is checked with SciPy's product: the residual is the greatest ‖Ax − λx‖ / (λ ‖x‖), and the error is
that of the values beside ours.
"""

import argparse
import signal
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse.linalg
from petsc_binary import read_system

import resolvent

COUNT = 10
TOLERANCE = 1e-8
UNLIMITED = 10**6

Solve = Callable[[], tuple[Any, ...]]


def on_host(array: Any) -> Any:
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get() if hasattr(array, "get") else array


def timed(solve: Solve) -> tuple[float, tuple[Any, ...]]:
    start = time.perf_counter()
    result = solve()
    on_host(result[0][:1])  # It waits for the device.
    return time.perf_counter() - start, result


def show(name: str, seconds: float, A: Any, result: tuple[Any, ...], reference: Any) -> None:
    values, vectors = map(on_host, result[:2])
    residuals = np.linalg.norm(A @ vectors - vectors * values, axis=0) / np.linalg.norm(vectors, axis=0)
    error = np.max(abs(np.sort(values) / reference - 1))
    print(f"  {name:26}{seconds:9.3f} s   residual {np.max(residuals / abs(values)):.1e}   error {error:.1e}")


def gpu_peers(A: Any, values: Any) -> dict[str, Callable[[int], tuple[Any, ...]]]:
    """Each takes its limit on iterations. Both lobpcg get Jacobi, the one preconditioner that they have."""
    import cupy
    import cupyx.scipy.sparse as sparse
    import cupyx.scipy.sparse.linalg as linalg
    import torch

    matrix = sparse.csr_matrix(A)
    jacobi = sparse.diags(1 / matrix.diagonal()).tocsr()
    start = cupy.asarray(np.random.default_rng(0).standard_normal((A.shape[0], COUNT)))
    residual = TOLERANCE * float(values[0])

    def tensor(own: Any) -> Any:
        arrays = map(torch.from_dlpack, (own.indptr, own.indices, own.data))
        return torch.sparse_csr_tensor(*arrays, own.shape)

    # PyTorch divides the residual by an estimate of the norm of A.
    relative = residual / float(cupy.linalg.norm(matrix @ start) / cupy.linalg.norm(start))
    return {
        "CuPy's eigsh": lambda most: linalg.eigsh(matrix, COUNT, which="SA", tol=residual, maxiter=most),
        "CuPy's lobpcg": lambda most: linalg.lobpcg(
            matrix, start.copy(), M=jacobi, tol=residual, maxiter=most, largest=False
        ),
        "PyTorch's lobpcg": lambda most: torch.lobpcg(
            tensor(matrix), COUNT, iK=tensor(jacobi), niter=most, tol=relative, largest=False
        ),
    }


def time_gpu_peers(A: Any, values: Any, limit: float) -> None:
    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    for name, peer in gpu_peers(A, values).items():
        try:
            peer(2)  # Its kernels are compiled.
            signal.setitimer(signal.ITIMER_REAL, limit)
            seconds, result = timed(partial(peer, UNLIMITED))
            signal.setitimer(signal.ITIMER_REAL, 0)
            show(name, seconds, A, result, values)
        except TimeoutError:
            print(f"  {name:26}has not converged in {limit:g} s")
        except Exception as error:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print(f"  {name:26}failed: {error}")


def compare(path: Path, arguments: argparse.Namespace) -> None:
    A, b = read_system(path)
    matrix = resolvent.SparseMatrix(A, device=arguments.device)
    is_on_gpu = matrix.context.device != "cpu"
    if is_on_gpu:
        import cupyx.scipy.sparse

        matrix = cupyx.scipy.sparse.csr_matrix(A)
    rhs = resolvent.Vector(b, device=arguments.device)
    reports = [resolvent.solve(matrix, rhs, device=arguments.device)[1] for _ in range(2)]
    one_solve = min(report.setup_seconds + report.solve_seconds for report in reports)
    print(f"{path.stem}: {A.shape[0]} rows, {rhs.context}; one linear solve takes {one_solve:.4f} s")

    reference = None
    for method in (None, "lobpcg", "shift_invert"):
        solve = partial(resolvent.eigenpairs, matrix, COUNT, rtol=TOLERANCE, method=method)
        runs = [timed(solve) for _ in range(3 if method is None else 1)]
        seconds, result = min(runs, key=lambda run: run[0])
        reference = on_host(result[0]) if reference is None else reference
        show(f"ours, {method or 'chosen'}", seconds, A, result, reference)
        print(f"    {result[2]}")
    if arguments.no_peers:
        return
    if is_on_gpu:
        time_gpu_peers(A, reference, arguments.limit)
    else:
        seconds, result = timed(lambda: scipy.sparse.linalg.eigsh(A, COUNT, sigma=0, tol=TOLERANCE))
        show("SciPy's eigsh, sigma=0", seconds, A, result, reference)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--limit", type=float, default=60)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    for file in options.files:
        compare(file, options)
