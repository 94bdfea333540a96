#!/usr/bin/env python3
"""Recover a plate's conductivity k from temperatures, by gradients through the solves of −∇·(k ∇u) = f.

The plate is heated at nine places in turn, and every second cell has a sensor. Its edge is held at zero.
"""

import sys
from typing import Any

import numpy as np
import scipy.sparse
import torch

import resolvent

SIDE = 24  # Cells along an edge.
KNOTS = 6  # The unknowns are log k at so many points along each edge, with bilinear values between them.
ALLOWED_ERROR = 0.02
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

# Each face joins two cells. The entries of A are, for each face, two off the diagonal and two on it.
cells = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
first, second = (
    np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()],
    np.r_[cells[1:].ravel(), cells[:, 1:].ravel()],
)
edge = np.r_[cells[0], cells[-1], cells[:, 0], cells[:, -1]]
rows, columns = np.r_[first, second, first, second, edge], np.r_[second, first, first, second, edge]
# Where each of those terms goes among the values of a CSR matrix.
slots = torch.tensor(np.unique(rows * cells.size + columns, return_inverse=True)[1], device=DEVICE)
pattern = scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)))

solver = resolvent.Solver(pattern, rtol=1e-10, device="gpu" if DEVICE == "cuda" else "cpu")
heated = cells[SIDE // 6 :: SIDE // 3, SIDE // 6 :: SIDE // 3].ravel()
sources = torch.tensor(np.eye(cells.size)[:, heated], device=DEVICE)


def conductivity(knots: Any) -> Any:
    logarithm = torch.nn.functional.interpolate(knots[None, None], SIDE, mode="bilinear", align_corners=True)
    return logarithm.exp().ravel()


def readings(k: Any) -> Any:
    faces = 2 / (1 / k[first] + 1 / k[second])
    terms = torch.cat([-faces, -faces, faces, faces, 2 * k[edge]])
    solver.update(terms.new_zeros(pattern.nnz).index_add(0, slots, terms))
    temperatures, _ = solver.solve(sources)
    return temperatures[cells[::2, ::2].ravel()]


def main() -> None:
    line = torch.linspace(0, 1, KNOTS, dtype=torch.float64, device=DEVICE)
    true = conductivity(1.5 * torch.exp(-12 * ((line[:, None] - 0.4) ** 2 + (line - 0.6) ** 2)))
    measured = readings(true)

    knots = line.new_zeros(KNOTS, KNOTS).requires_grad_()
    optimiser = torch.optim.LBFGS(
        [knots], max_iter=150, tolerance_change=1e-14, line_search_fn="strong_wolfe"
    )

    def misfit() -> Any:
        optimiser.zero_grad()
        loss = (readings(conductivity(knots)) / measured).log().square().mean()
        loss.backward()
        return loss.detach()

    def error() -> float:
        return float((conductivity(knots.detach()) / true - 1).abs().max())

    before = error()
    optimiser.step(misfit)
    print(f"the largest relative error of k fell from {before:.2f} to {error():.1e}, on {DEVICE}")
    if not error() <= ALLOWED_ERROR:
        sys.exit("the conductivity was not recovered")


if __name__ == "__main__":
    main()
