#!/usr/bin/env python3
"""Times resolvent.solve on Gaussian dense batches, beside PyTorch on a GPU or NumPy on the CPU."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import resolvent

SIZES = ((1_000_000, 4), (500_000, 12), (100_000, 32), (50_000, 64), (10_000, 128))
CPU_SHARE = 200  # The CPU gets this fraction of the systems.


def least_seconds(work: Callable[[], Any], wait: Callable[[], Any], clock: Callable[[], float]) -> float:
    times = []
    for _ in range(8):
        wait()
        start = clock()
        work()
        wait()
        times.append(clock() - start)
    return min(times)


def on_gpu(count: int, rows: int) -> list[float]:
    import torch

    A, b = (torch.randn(count, rows, cols, dtype=torch.float64, device="cuda") for cols in (rows, 1))
    calls: tuple[Callable[[], Any], ...] = (partial(torch.linalg.solve, A, b), *our_calls(A, b, "gpu"))
    return [least_seconds(call, torch.cuda.synchronize, time.perf_counter) for call in calls]


def on_cpu(count: int, rows: int) -> list[float]:
    generator = np.random.default_rng(0)
    A, b = (generator.standard_normal((count, rows, cols)) for cols in (rows, 1))
    calls: tuple[Callable[[], Any], ...] = (
        partial(np.linalg.solve, A, b),
        *our_calls(A, b, resolvent.Context("cpu", threads=1)),
    )
    return [least_seconds(call, lambda: None, time.process_time) for call in calls]


def our_calls(A: Any, b: Any, device: Any) -> tuple[Callable[[], Any], ...]:
    solver = resolvent.BatchSolver(A, device=device)
    if not (report := solver.solve(b)[1]):
        print(report)
    return partial(resolvent.solve, A, b, device=device), partial(solver.solve, b)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=("gpu", "cpu"), help="for the CPU, also set OMP_NUM_THREADS=1")
    is_gpu = parser.parse_args().device == "gpu"
    print(f"{'systems':>9}{'rows':>6}{'peer, ms':>12}{'solve':>12}{'BatchSolver':>12}")
    table = []
    for size, rows in SIZES:
        count = size if is_gpu else size // CPU_SHARE
        table.append((on_gpu if is_gpu else on_cpu)(count, rows))
        print(f"{count:9}{rows:6}" + "".join(f"{1e3 * seconds:12.3f}" for seconds in table[-1]))
    means = np.exp(np.log(table).mean(0))
    print(f"{'geometric mean of the ratio':27}" + "".join(f"{means[0] / own:12.2f}" for own in means[1:]))


if __name__ == "__main__":
    main()
