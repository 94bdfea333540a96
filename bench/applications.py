#!/usr/bin/env python3
"""Write systems as applications assemble them, as PETSc binary files (the matrix, then the right-hand side).

Where an application would have them, NAME.coordinates.petsc holds the nodes' coordinates, one vector an axis,
and NAME.gradient.petsc the discrete gradient.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from assembly import System, on_grids, on_meshes
from petsc_binary import write


class Recipe(NamedTuple):
    build: Callable[[int, np.random.Generator], System]
    size: int
    small_size: int


SUITE = {
    "heat": Recipe(on_meshes.heat, 50, 20),
    "fibres": Recipe(on_meshes.fibres, 1000, 300),
    "beam": Recipe(on_meshes.beam, 15, 6),
    "rubber": Recipe(on_meshes.rubber, 26, 10),
    "plate": Recipe(on_meshes.plate, 300, 120),
    "stokes": Recipe(on_meshes.stokes, 28, 12),
    "cavity": Recipe(on_meshes.cavity, 330, 90),
    "darcy": Recipe(on_grids.darcy, 64, 26),
    "eddy": Recipe(on_meshes.eddy, 52, 20),
    "acoustics": Recipe(on_grids.acoustics, 80, 36),
    "control": Recipe(on_grids.control, 60, 26),
    "circuit": Recipe(on_grids.circuit, 500, 150),
    "reservoir": Recipe(on_grids.reservoir, 60, 24),
}


def make(name: str, folder: Path, small: bool, seed: int) -> None:
    recipe = SUITE[name]
    system = recipe.build(recipe.small_size if small else recipe.size, np.random.default_rng(seed))
    write(folder / f"{name}.petsc", system.matrix, system.rhs)
    if system.coordinates is not None:
        write(folder / f"{name}.coordinates.petsc", *system.coordinates.T)
    if system.gradient is not None:
        write(folder / f"{name}.gradient.petsc", system.gradient)
    print(name, system.matrix.shape[0], "rows", system.matrix.nnz, "entries", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"by default all of: {', '.join(SUITE)}")
    parser.add_argument("--small", action="store_true", help="sizes for two CPU cores, not for a GPU")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_intermixed_args()
    if unknown := [name for name in given.names if name not in SUITE]:
        parser.error(f"no system is named {unknown[0]}; choose from {', '.join(SUITE)}")
    given.folder.mkdir(parents=True, exist_ok=True)
    make_one = partial(make, folder=given.folder, small=given.small, seed=given.seed)
    with ProcessPoolExecutor() as pool:
        list(pool.map(make_one, given.names or SUITE))


if __name__ == "__main__":
    main()
