"""The values of PyTorch's sparse tensors, with derivatives of every order and no dense matrix.

PyTorch's own constructors fall short in two ways. The backward pass of sparse_csr_tensor() forms a dense
matrix. That of sparse_coo_tensor() is cut off from the graph, so second derivatives silently lose terms.
"""

import warnings
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor

_VISITED = "resolvent.visited"


@cache
def _constructor(layout: torch.layout) -> str:
    """The name of its node in a graph, which PyTorch may change in any version."""
    value = torch.ones(1, device="cpu", requires_grad=True)
    offsets, index = torch.tensor([0, 1], device="cpu"), torch.tensor([0], device="cpu")
    # A checkpoint that is being recorded must not count the tensors that this saves.
    with (
        warnings.catch_warnings(action="ignore"),
        torch.autograd.graph.saved_tensors_hooks(id, lambda _: value),
    ):
        if layout == torch.sparse_coo:
            made = torch.sparse_coo_tensor(index.expand(2, 1), value, (1, 1), device="cpu")
        else:
            made = torch.sparse_compressed_tensor(offsets, index, value, (1, 1), layout=layout, device="cpu")
    assert made.grad_fn is not None
    return str(made.grad_fn.name())


def arrays_of(matrix: Tensor) -> tuple[Any, ...]:
    """The layout, the values, and the two arrays of indices."""
    if matrix.layout not in (torch.sparse_csr, torch.sparse_csc):
        matrix = (matrix if matrix.is_sparse else matrix.to_sparse_coo()).coalesce()
    node, pattern = matrix.grad_fn, matrix.detach()
    values = None
    if node is not None and node.name() == _constructor(torch.sparse_csr) and not matrix.retains_grad:
        values = getattr(node, "_saved_values", None)
    if values is None:
        _mend_constructors(node)
        values = _gather(matrix, pattern)
    return str(matrix.layout).removeprefix("torch.sparse_"), values, *_indices_of(pattern)


def _indices_of(pattern: Tensor) -> tuple[Tensor, ...]:
    if pattern.layout == torch.sparse_csr:
        return pattern.crow_indices(), pattern.col_indices()
    if pattern.layout == torch.sparse_csc:
        return pattern.ccol_indices(), pattern.row_indices()
    return tuple(pattern._indices())


def _positions_of(pattern: Tensor) -> Tensor:
    """Each stored entry's place in the matrix, row after row."""
    first, second = (array.long() for array in _indices_of(pattern))
    if not pattern.is_sparse:
        first = torch.repeat_interleave(first.diff(), output_size=len(second))
    rows, columns = (second, first) if pattern.layout == torch.sparse_csc else (first, second)
    return rows * pattern.shape[1] + columns


def _entries_at(matrix: Tensor, pattern: Tensor) -> Tensor:
    """The matrix's entries where the pattern has one."""
    if matrix.layout == torch.strided:
        return matrix.reshape(-1)[_positions_of(pattern)]
    matrix = matrix.coalesce() if matrix.is_sparse else matrix
    indices = zip(_indices_of(matrix), _indices_of(pattern), strict=True)
    if matrix.layout == pattern.layout and all(own.is_set_to(other) for own, other in indices):
        return matrix.values().clone()
    if matrix._nnz() == 0:
        return torch.zeros(pattern._nnz(), dtype=matrix.dtype, device=matrix.device)
    wanted, (stored, order) = _positions_of(pattern), _positions_of(matrix).sort()
    places = torch.searchsorted(stored, wanted).clamp(max=len(stored) - 1)
    return torch.where(stored[places] == wanted, matrix.values()[order[places]], 0)


def _gather(matrix: Tensor, pattern: Tensor) -> Any:
    function: Any = _Gather
    return function.apply(matrix, pattern)


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Tensor, pattern: Tensor) -> Tensor:
        ctx.pattern = pattern
        return _entries_at(matrix.detach(), pattern)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        function: Any = _Scatter
        return function.apply(gradients[0], ctx.pattern), None


class _Scatter(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, pattern: Tensor) -> Tensor:
        ctx.pattern = pattern
        values = values.detach().resolve_conj().contiguous()
        if pattern.is_sparse:
            is_coalesced = pattern.is_coalesced()
            return torch.sparse_coo_tensor(
                pattern._indices(), values, pattern.shape, is_coalesced=is_coalesced, check_invariants=False
            )
        first, second = _indices_of(pattern)
        return torch.sparse_compressed_tensor(
            first, second, values, pattern.shape, layout=pattern.layout, check_invariants=False
        )

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return _gather(gradients[0], ctx.pattern), None


def _mend_constructors(last: Any) -> None:
    """Has the constructors that lead to this node of the graph give their gradients within the graph."""
    nodes = [last]
    while nodes:
        node = nodes.pop()
        if node is None or node.metadata.get(_VISITED):
            continue
        node.metadata[_VISITED] = True
        if node.name() not in (_constructor(torch.sparse_csr), _constructor(torch.sparse_coo)):
            nodes.extend(earlier for earlier, _ in node.next_functions)
            continue
        made = node._saved_result.detach()
        if made.ndim == made.sparse_dim() == 2 and (made.is_sparse or made.values().ndim == 1):
            node.register_hook(partial(_gradient_in_graph, made))


def _gradient_in_graph(made: Tensor, of_inputs: Any, of_outputs: Any) -> Any:
    """The same numbers as the constructor's own, where the backward pass is itself being recorded."""
    (gradient,) = of_outputs
    if not torch.is_grad_enabled() or gradient is None or not gradient.requires_grad:
        return None
    return tuple(None if own is None else _gather(gradient, made) for own in of_inputs)
