"""Matrix Market, Harwell-Boeing, PETSc binary, NumPy, MATLAB and Octave files, tables and archives."""

import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._context import Context, Device, choose_context
from ._dense import holding
from ._operands import is_sparse, operand
from ._scalars import scalar_type, typed
from ._sparse import SparseMatrix, holding_sparse

Path = str | os.PathLike[str]


def read(
    path: Path,
    *,
    dtype: DTypeLike | None = None,
    file_dtype: DTypeLike | None = None,
    device: Device = "auto",
) -> Any:
    """The first object in a file, gzipped or not: a SparseMatrix, a DenseMatrix, or for one column a Vector.

    The format is told from the content, and "model.mat:K" picks a variable or an archive's member by name.
    `dtype` is by default the file's. A PETSc file does not record that, so it is the first of float64,
    float32 and complex128 that fits, unless `file_dtype` says.
    """
    return _read(path, dtype, file_dtype, device, only_first=True)[0]


def read_all(
    path: Path,
    *,
    dtype: DTypeLike | None = None,
    file_dtype: DTypeLike | None = None,
    device: Device = "auto",
) -> list[Any]:
    """Every object in a file, as read() gives the first: `A, b = read_all("system.petsc")`.

    Of named variables, or an archive's members, they are the matrix and its right-hand side.
    """
    return _read(path, dtype, file_dtype, device, only_first=False)


def write(path: Path, data: Any) -> None:
    """Write a vector or a matrix, whole or not at all, as the path ends.

    The endings are .mtx, .mtx.gz, .petsc, .npy (dense only) and .npz.
    """
    if isinstance(data, SparseMatrix) or is_sparse(data):
        with Context.default("cpu"):
            matrix = data if isinstance(data, SparseMatrix) else SparseMatrix(data)
        typed(matrix.dtype).write_sparse(path, matrix._native)
        return
    array = operand(data, "the data")
    context, native = choose_context("auto", array.place, for_host="cpu"), typed(array.scalar_type)
    write_array = native.write_vector if len(array.shape) == 1 else native.write_dense
    write_array(context._native, path, array.block(context, array.scalar_type))


def _read(
    path: Path, dtype: DTypeLike | None, file_dtype: DTypeLike | None, device: Device, only_first: bool
) -> list[Any]:
    context = choose_context(device)
    stored = None if file_dtype is None else _native.ScalarType[scalar_type(file_dtype, "file_dtype").name]
    reader = _native.open_file(path, stored)
    objects: list[Any] = []
    while not (only_first and objects) and (info := reader.next()):
        scalar = np.dtype(info.scalar.name) if dtype is None else scalar_type(dtype, "dtype")
        if info.is_sparse:
            objects.append(
                holding_sparse(typed(scalar).read_sparse(context._native, reader), scalar, context)
            )
        else:
            shape = (info.rows,) if info.cols == 1 else (info.rows, info.cols)
            objects.append(holding(typed(scalar).read_dense(context._native, reader), shape, scalar, context))
    for oddity in reader.warnings():
        warnings.warn(oddity, stacklevel=3)
    return objects
