"""PETSc's binary files of sparse matrices and vectors, with 32-bit indices, in double precision."""

from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

MATRIX_CLASS, VECTOR_CLASS = 1211216, 1211214


def write(path: Path, *objects: sp.spmatrix | NDArray[Any]) -> None:
    with path.open("wb") as out:
        for item in objects:
            if isinstance(item, np.ndarray):
                integers, values = [[VECTOR_CLASS, len(item)]], item
            else:
                a = item.tocsr()
                a.sort_indices()
                integers, values = [[MATRIX_CLASS, *a.shape, a.nnz], np.diff(a.indptr), a.indices], a.data
            for part in integers:
                np.asarray(part, ">i4").tofile(out)
            values.astype(">c16" if np.iscomplexobj(values) else ">f8").tofile(out)


def read_system(path: Path) -> tuple[sp.csr_matrix, NDArray[Any]]:
    """A matrix and the right-hand side after it. Only the file's size tells whether they are complex."""
    with path.open("rb") as file:
        _, rows, cols, entries = np.fromfile(file, ">i4", 4).tolist()
        lengths, indices = (np.fromfile(file, ">i4", count).astype(np.int32) for count in (rows, entries))
        is_real = path.stat().st_size - file.tell() == 8 * (entries + 1 + rows)
        scalar, stored = (float, ">f8") if is_real else (complex, ">c16")
        values = np.fromfile(file, stored, entries).astype(scalar)
        b = np.fromfile(file, stored, rows, offset=8).astype(scalar)
    return sp.csr_matrix((values, indices, np.r_[0, lengths.cumsum()]), (rows, cols)), b
