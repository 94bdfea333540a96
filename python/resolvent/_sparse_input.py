"""The arrays inside other libraries' matrices."""

from dataclasses import dataclass
from typing import Any, Literal

from ._errors import InputError
from ._operands import Operand, is_jax_sparse, is_sparse, is_tensor, operand


@dataclass(frozen=True)
class MatrixInput:
    layout: Literal["csr", "csc", "coo", "diagonal", "dense"]
    shape: tuple[int, int]
    values: Operand
    indices: tuple[Operand, ...] = ()
    is_as_given: bool = True


def matrix_input(matrix: Any, name: str) -> MatrixInput:
    """Nothing is copied, unless the matrix's own library must first convert its format."""
    if isinstance(matrix, MatrixInput):
        return matrix
    dense = None if is_sparse(matrix) else operand(matrix, name)
    shape = dense.shape if dense else tuple(map(int, matrix.shape))
    if len(shape) != 2:
        raise InputError(f"{name} must be a matrix, but its shape is {shape}")
    if dense:
        return MatrixInput("dense", shape, dense)

    if is_tensor(matrix):
        layout, values, *indices = _torch_arrays(matrix, name)
        given = str(matrix.layout).removeprefix("torch.sparse_")
    elif is_jax_sparse(matrix):
        from ._jax_arrays import constant_arrays_of

        layout, values, *indices = constant_arrays_of(matrix, name)
        given = layout
    else:
        layout, values, *indices = _scipy_arrays(matrix)
        given = matrix.format
    return MatrixInput(
        layout,
        shape,
        operand(values, name),
        tuple(operand(array, f"the indices of {name}") for array in indices),
        is_as_given=layout == given,
    )


def _scipy_arrays(matrix: Any) -> tuple[Any, ...]:
    """CuPy's matrices have the same attributes."""
    rows, cols = matrix.shape
    if matrix.format == "dia" and rows == cols and matrix.data.shape == (1, rows) and matrix.offsets[0] == 0:
        return "diagonal", matrix.data[0]
    if matrix.format == "coo":
        return "coo", matrix.data, matrix.row, matrix.col
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    used = slice(matrix.nnz)
    return matrix.format, matrix.data[used], matrix.indptr, matrix.indices[used]


def _torch_arrays(tensor: Any, name: str) -> tuple[Any, ...]:
    if tensor.dense_dim() != 0:
        raise InputError(f"{name} is a hybrid tensor, but must be sparse in both dimensions")
    match str(tensor.layout):
        case "torch.sparse_csr":
            return "csr", tensor.values(), tensor.crow_indices(), tensor.col_indices()
        case "torch.sparse_csc":
            return "csc", tensor.values(), tensor.ccol_indices(), tensor.row_indices()
    triplets = (tensor if tensor.is_sparse else tensor.to_sparse_coo()).coalesce()
    return "coo", triplets.values(), triplets.indices()[0], triplets.indices()[1]
