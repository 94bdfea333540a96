"""As much of CuPy as Resolvent uses, on host memory.

Uploads and fills are only queued, so an array holds rubbish until a consumer names its stream to __dlpack__.
"""

import contextlib
import operator

import numpy as np

_queue = []


def _finish_queue():
    while _queue:
        target, values = _queue.pop(0)
        target[...] = values


class Device(contextlib.nullcontext):
    id = 0


class ndarray:
    device = Device()

    def __init__(self, memory):
        self._memory, self.shape, self.dtype = memory, memory.shape, memory.dtype

    def get(self):
        _finish_queue()
        return self._memory.copy()

    def astype(self, dtype, order, copy):
        assert (order, copy) == ("F", False)
        if dtype == self.dtype and self._memory.flags.f_contiguous:
            return self
        converted = _rubbish(self.shape, dtype, order)
        _queue.append((converted._memory, self._memory))
        return converted

    def __getitem__(self, index):
        view = self._memory[index]
        return ndarray(view) if isinstance(view, np.ndarray) else self.get()[index]

    def __setitem__(self, index, value):
        _queue.append((self._memory[index], value))

    def __dlpack__(self, *, stream):
        assert type(stream) is int
        assert stream > 0
        _finish_queue()
        return self._memory.__dlpack__()

    def __dlpack_device__(self):
        return 2, 0

    def __array__(self, *arguments, **keywords):
        raise TypeError("an implicit copy to the host")

    def reshape(self, *shape):
        view = self._memory.reshape(*shape)
        return (
            ndarray(view)
            if np.shares_memory(view, self._memory)
            else queued_upload(self.get().reshape(*shape))
        )

    def swapaxes(self, first, second):
        return ndarray(self._memory.swapaxes(first, second))

    flags = property(lambda self: self._memory.flags)
    real = property(lambda self: ndarray(self._memory.real))
    imag = property(lambda self: ndarray(self._memory.imag))

    def _compute(self, operation, other):
        return queued_upload(operation(self.get(), other.get() if isinstance(other, ndarray) else other))

    def __add__(self, other):
        return self._compute(operator.add, other)

    def __mul__(self, other):
        return self._compute(operator.mul, other)

    __rmul__ = __mul__


def _rubbish(shape, dtype, order):
    return ndarray(np.full(shape, 77, dtype, order))


def queued_upload(values):
    array = _rubbish(values.shape, values.dtype, "C")
    _queue.append((array._memory, values.copy()))
    return array


def zeros(shape, dtype, order):
    array = _rubbish(shape, dtype, order)
    _queue.append((array._memory, 0))
    return array


class SparseMatrix:
    def __init__(self, matrix):
        self._matrix, self.format, self.shape, self.nnz = matrix, matrix.format, matrix.shape, matrix.nnz
        for name in ("data", "indices", "indptr", "row", "col", "offsets"):
            if hasattr(matrix, name):
                setattr(self, name, queued_upload(getattr(matrix, name)))

    def tocsr(self):
        return SparseMatrix(self._matrix.tocsr())
