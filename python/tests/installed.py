"""For tools/check-wheel: solves the given matrix, and checks that the package has what it needs."""

import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import scipy.io

import resolvent

A = scipy.io.mmread(sys.argv[1], spmatrix=False)
b = np.ones(A.shape[0])
for matrix in (A, A.toarray(), resolvent.read(sys.argv[1])):
    x, report = resolvent.solve(matrix, b)
    assert report.converged
    assert np.linalg.norm(b - A @ x) <= 1e-8 * np.linalg.norm(b)
    print(report)

package = Path(resolvent.__file__).resolve().parent
assert package.is_relative_to(Path(sys.prefix).resolve())
assert resolvent.__version__ == version("resolvent")
assert (package / "py.typed").exists()
assert (package / "_native.pyi").exists()


def loaded():
    return {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}


assert not any(library.name.startswith("libmpi") for library in loaded())
if any(package.glob("_mpi.*.so")):
    from mpi4py import MPI

    import resolvent.mpi

    assert resolvent.mpi.solve(A, b, MPI.COMM_SELF)[1].converged
    assert (package / "lib" / "libresolvent_cli_mpi.so").exists()  # The command loads it under mpirun.

for library in loaded():
    if library.name.startswith(("libresolvent", "libfmt")):
        assert library.parent == package / "lib", library
