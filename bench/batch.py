#!/usr/bin/env python3
"""Times resolvent.solve on Gaussian dense batches, beside PyTorch on a GPU or NumPy on the CPU."""

import argparse
import math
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


def on_gpu(count: int, rows: int) -> tuple[float, float, bool]:
    import torch

    A, b = (torch.randn(count, rows, cols, dtype=torch.float64, device="cuda") for cols in (rows, 1))
    timed = partial(least_seconds, wait=torch.cuda.synchronize, clock=time.perf_counter)
    solve = partial(resolvent.solve, A, b)
    return timed(partial(torch.linalg.solve, A, b)), timed(solve), solve()[1].converged


def on_cpu(count: int, rows: int) -> tuple[float, float, bool]:
    generator = np.random.default_rng(0)
    A, b = (generator.standard_normal((count, rows, cols)) for cols in (rows, 1))
    timed = partial(least_seconds, wait=lambda: None, clock=time.process_time)
    solve = partial(resolvent.solve, A, b, device=resolvent.Context("cpu", threads=1))
    return timed(partial(np.linalg.solve, A, b)), timed(solve), solve()[1].converged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=("gpu", "cpu"), help="for the CPU, also set OMP_NUM_THREADS=1")
    is_gpu = parser.parse_args().device == "gpu"
    print(f"{'systems':>9}{'rows':>6}{'peer, ms':>10}{'ours, ms':>10}{'ratio':>7}")
    ratios = []
    for size, rows in SIZES:
        count = size if is_gpu else size // CPU_SHARE
        peer, ours, converged = (on_gpu if is_gpu else on_cpu)(count, rows)
        ratios.append(peer / ours)
        note = "" if converged else "  some systems failed"
        print(f"{count:9}{rows:6}{1e3 * peer:10.3f}{1e3 * ours:10.3f}{ratios[-1]:7.2f}{note}")
    print(f"geometric mean: {math.prod(ratios) ** (1 / len(ratios)):.2f}")


if __name__ == "__main__":
    main()
