#!/usr/bin/env python3
"""Time the ten lowest eigenpairs, to a relative residual of 1e-8, beside other libraries.

usage: eigenpairs.py [--device cpu] [--limit SECONDS] [--no-peers] FILE...

The files are PETSc's, with a positive definite matrix and a right-hand side. On a GPU the peers are CuPy's
eigsh and lobpcg, and PyTorch's lobpcg. On the CPU the peer is SciPy's eigsh with sigma=0. The GPU's peers
have absolute tolerances, so they are told the eigenvalues' size. Our time is the best of three calls, set-up
included, with the matrix on the device. Each peer, and each of our methods by name, makes one warm call in a
process of its own, which ends at the limit. Every result is checked with SciPy's product: the residual is the
greatest ‖Ax − λx‖ / (λ ‖x‖), and the error is that of the values beside ours.
"""

import argparse
import multiprocessing
import signal
import sys
import time
import traceback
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
WARM_UP_STEPS = 3
SECONDS_TO_PREPARE = 60

Solve = Callable[[], tuple[Any, ...]]
LimitedSolve = Callable[[int], tuple[Any, ...]]  # It takes the limit on iterations.
Contender = Callable[[Any, float], LimitedSolve]  # It takes the matrix and its lowest eigenvalue.


def on_host(array: Any) -> Any:
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get() if hasattr(array, "get") else array


def timed(solve: Solve) -> tuple[float, tuple[Any, ...]]:
    start = time.perf_counter()
    result = solve()
    on_host(result[0][:1])  # It waits for the device.
    return time.perf_counter() - start, result


def show(name: str, text: str) -> None:
    print(f"  {name:34}{text}", flush=True)


def show_result(name: str, seconds: float, A: Any, result: tuple[Any, ...], reference: Any) -> None:
    values, vectors = map(on_host, result[:2])
    residuals = np.linalg.norm(A @ vectors - vectors * values, axis=0) / np.linalg.norm(vectors, axis=0)
    error = np.max(abs(np.sort(values) / reference - 1))
    verdict = "" if error <= 100 * TOLERANCE else "   THE VALUES DIFFER"
    show(
        name,
        f"{seconds:9.3f} s   residual {np.max(residuals / abs(values)):.1e}   error {error:.1e}{verdict}",
    )
    if len(result) > 2:
        print(f"    {result[2]}", flush=True)


def on_device(A: Any, device: str) -> Any:
    """A GPU gets CuPy's matrix, so that the results stay there."""
    matrix = resolvent.SparseMatrix(A, device=device)
    return matrix if matrix.context.device == "cpu" else for_cupy(A)


def for_cupy(A: Any) -> Any:
    import cupyx.scipy.sparse

    return cupyx.scipy.sparse.csr_matrix(A)


def jacobi(A: Any) -> Any:
    return scipy.sparse.diags(1 / A.diagonal(), format="csr")


def random_start(A: Any) -> Any:
    return np.random.default_rng(0).standard_normal((A.shape[0], COUNT))


def our_method(method: str, device: str, A: Any, _: float) -> LimitedSolve:
    matrix = on_device(A, device)
    return lambda most: resolvent.eigenpairs(matrix, COUNT, rtol=TOLERANCE, method=method, maxiter=most)


def scipys_eigsh(A: Any, _: float) -> LimitedSolve:
    """It compiles nothing, so a short call would only repeat its factorisation."""
    return lambda most: (
        scipy.sparse.linalg.eigsh(A, COUNT, sigma=0, tol=TOLERANCE) if most == UNLIMITED else ()
    )


def cupys_eigsh(A: Any, lowest: float) -> LimitedSolve:
    """Its limit counts products. The warm-up needs enough of them to compile the kernels of a restart."""
    from cupyx.scipy.sparse.linalg import eigsh

    matrix = for_cupy(A)
    return lambda most: eigsh(matrix, COUNT, which="SA", tol=TOLERANCE * lowest, maxiter=5 * COUNT * most)


def cupys_lobpcg(A: Any, lowest: float) -> LimitedSolve:
    import cupy
    from cupyx.scipy.sparse.linalg import lobpcg

    matrix, M, start = for_cupy(A), for_cupy(jacobi(A)), cupy.asarray(random_start(A))
    return lambda most: lobpcg(matrix, start.copy(), M=M, tol=TOLERANCE * lowest, maxiter=most, largest=False)


def pytorchs_lobpcg(method: str, A: Any, lowest: float) -> LimitedSolve:
    """Only the method "basic" applies the preconditioner. The tolerance is relative to ‖A X‖ / ‖X‖."""
    import torch

    def tensor(own: Any) -> Any:
        arrays = (torch.from_numpy(array).cuda() for array in (own.indptr, own.indices, own.data))
        return torch.sparse_csr_tensor(*arrays, size=own.shape)

    start = random_start(A)
    tol = float(TOLERANCE * lowest * np.linalg.norm(start) / np.linalg.norm(A @ start))
    matrix, iK, X = tensor(A), tensor(jacobi(A)), torch.from_numpy(start).cuda()
    return lambda most: torch.lobpcg(
        matrix, X=X.clone(), iK=iK, niter=most, tol=tol, largest=False, method=method
    )


CPU_PEERS: dict[str, Contender] = {"SciPy's eigsh, sigma=0": scipys_eigsh}
GPU_PEERS: dict[str, Contender] = {
    "CuPy's eigsh": cupys_eigsh,
    "CuPy's lobpcg, Jacobi": cupys_lobpcg,
    "PyTorch's lobpcg, ortho": partial(pytorchs_lobpcg, "ortho"),
    "PyTorch's lobpcg, basic, Jacobi": partial(pytorchs_lobpcg, "basic"),
}


def time_contender(name: str, contender: Contender, path: Path, reference: Any, limit: float) -> None:
    warnings.simplefilter("ignore")
    try:
        A, _ = read_system(path)
        solve = contender(A, float(reference[0]))
        solve(WARM_UP_STEPS)
        # With no handler the signal ends the process, even inside a library.
        signal.setitimer(signal.ITIMER_REAL, limit)
        seconds, result = timed(partial(solve, UNLIMITED))
        signal.setitimer(signal.ITIMER_REAL, 0)
        show_result(name, seconds, A, result, reference)
    except Exception as error:
        signal.setitimer(signal.ITIMER_REAL, 0)
        show(name, f"failed: {error!r}")


def time_apart(name: str, contender: Contender, path: Path, reference: Any, limit: float) -> None:
    """A crash, a hang or a spoilt GPU context then costs only this line."""
    arguments = (name, contender, path, reference, limit)
    process = multiprocessing.get_context("spawn").Process(target=time_contender, args=arguments)
    process.start()
    process.join(SECONDS_TO_PREPARE + limit)
    if process.exitcode is None:
        process.kill()
        process.join()
        show(name, f"was stopped, since it took over {SECONDS_TO_PREPARE} s to prepare or to end")
    elif process.exitcode == -signal.SIGALRM:
        show(name, f"has not converged in {limit:g} s")
    elif process.exitcode != 0:
        show(name, f"failed with the status {process.exitcode}")


def compare(path: Path, arguments: argparse.Namespace) -> None:
    A, b = read_system(path)
    matrix = on_device(A, arguments.device)
    rhs = resolvent.Vector(b, device=arguments.device)
    reports = [resolvent.solve(matrix, rhs, device=arguments.device)[1] for _ in range(2)]
    one_solve = min(report.setup_seconds + report.solve_seconds for report in reports)
    print(
        f"{path.stem}: {A.shape[0]} rows, {rhs.context}; one linear solve takes {one_solve:.4f} s", flush=True
    )

    solve = partial(resolvent.eigenpairs, matrix, COUNT, rtol=TOLERANCE)
    seconds, result = min((timed(solve) for _ in range(3)), key=lambda run: run[0])
    reference = on_host(result[0])
    show_result("ours, chosen", seconds, A, result, reference)
    peers = {} if arguments.no_peers else CPU_PEERS if rhs.context.device == "cpu" else GPU_PEERS
    methods = {
        f"ours, {name}": partial(our_method, name, arguments.device) for name in ("lobpcg", "shift_invert")
    }
    for name, contender in (peers | methods).items():
        time_apart(name, contender, path, reference, arguments.limit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--limit", type=float, default=60)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    status = 0
    for file in options.files:
        try:
            compare(file, options)
        except Exception:
            traceback.print_exc()
            status = 1
    sys.exit(status)
