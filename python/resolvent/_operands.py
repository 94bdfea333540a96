"""Dense arrays of NumPy, CuPy, PyTorch and JAX, seen in one way. None of the last three is imported here."""

import sys
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ._context import Context, Place, require_reach
from ._errors import InputError
from ._native import Block
from ._scalars import DType, scalar_type

Shape = tuple[int, ...]
_INT32, _INT64 = np.dtype(np.int32), np.dtype(np.int64)


class Operand(ABC):
    """A vector or a matrix, with the name by which errors refer to it."""

    def __init__(self, array: Any, name: str, dtype: DType, place: Place) -> None:
        self.array, self.name, self.dtype, self.place = array, name, dtype, place
        self.shape: Shape = tuple(array.shape)
        self.scalar_type = scalar_type(dtype, name)
        if len(self.shape) not in (1, 2):
            raise InputError(f"{name} must have one or two dimensions, but its shape is {self.shape}")

    def block(self, context: Context, dtype: DType) -> Block:
        """The entries in that type, column after column: in place if they are so already."""
        require_reach(context, self.place, self.name)
        if self.dtype.kind == "c" and dtype.kind != "c":
            raise InputError(f"{self.name} is complex, but must fit in {dtype}")
        return self._block(context, dtype)

    def indices(self, context: Context) -> Block:
        if self.dtype.kind not in "iu":
            raise InputError(f"{self.name} must be integers, not {self.dtype}")
        is_narrow = self.dtype == _INT32 or self.dtype.itemsize < 4
        return self.block(context, _INT32 if is_narrow else _INT64)

    def require_rows(self, rows: int, of_what: str) -> None:
        if self.shape[0] != rows:
            raise InputError(f"{self.name} has the shape {self.shape}, but {of_what} needs {rows} rows")

    def require_precision(self, dtype: DType, of_what: str) -> None:
        """Rounding an operand would change the problem behind the user's back."""
        if (
            self.dtype != dtype
            and self.dtype.kind in "fc"
            and np.finfo(self.dtype).bits > np.finfo(dtype).bits
        ):
            raise InputError(
                f"{self.name} is {self.dtype}, but {of_what} is only {dtype}; convert one of them"
            )

    def result(self) -> Any:
        """What the user gets of an array from zeros(), once it has been written."""
        return self.array

    def first_column(self) -> "Operand":
        return operand(self.array[:, 0], self.name)

    @abstractmethod
    def zeros(self, shape: Shape, dtype: DType) -> "Operand":
        """A new array of the same kind in the same place, whose block is in place."""

    @abstractmethod
    def _block(self, context: Context, dtype: DType) -> Block: ...


class NumpyOperand(Operand):
    def __init__(self, array: Any, name: str) -> None:
        super().__init__(array, name, array.dtype, None)

    def zeros(self, shape: Shape, dtype: DType) -> Operand:
        return NumpyOperand(np.zeros(shape, dtype, order="F"), self.name)

    def _block(self, context: Context, dtype: DType) -> Block:
        array = np.asarray(self.array, dtype, order="F")
        # NumPy aligns a complex number only as it does each of its parts.
        is_aligned = array.ctypes.data % dtype.itemsize == 0 if dtype.kind == "c" else array.flags.aligned
        return Block.from_host(array if is_aligned else array.copy(order="F"))


class CupyOperand(Operand):
    def __init__(self, array: Any, name: str) -> None:
        super().__init__(array, name, array.dtype, array.device.id)

    def zeros(self, shape: Shape, dtype: DType) -> Operand:
        with self.array.device:
            return CupyOperand(sys.modules["cupy"].zeros(shape, dtype, order="F"), self.name)

    def _block(self, context: Context, dtype: DType) -> Block:
        with self.array.device:
            return Block.from_gpu(context._native, self.array.astype(dtype, order="F", copy=False))


class TorchOperand(Operand):
    def __init__(self, tensor: Any, name: str) -> None:
        self._torch = sys.modules["torch"]
        if tensor.requires_grad and self._torch.is_grad_enabled():
            raise InputError(
                f"{name} requires a gradient, which this call does not compute; detach() it, or use solve(), "
                "a Solver or Factors"
            )
        if self._torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
            raise InputError(f"{name} is a dual tensor, but Resolvent differentiates only in reverse mode")
        if tensor.device.type not in ("cpu", "cuda"):
            raise InputError(f"{name} is on the device {tensor.device}, but must be on cpu or cuda")
        type_name = str(tensor.dtype).removeprefix("torch.")
        dtype = np.dtype({"bfloat16": "float32", "complex32": "complex64"}.get(type_name, type_name))
        super().__init__(tensor, name, dtype, tensor.device.index if tensor.device.type == "cuda" else None)

    def zeros(self, shape: Shape, dtype: DType) -> Operand:
        rows = self._torch.zeros(
            shape[::-1], dtype=getattr(self._torch, dtype.name), device=self.array.device
        )
        return TorchOperand(rows.t() if len(shape) == 2 else rows, self.name)

    def _block(self, context: Context, dtype: DType) -> Block:
        # DLPack cannot say that a conjugation or a negation is pending.
        tensor = self.array.detach().resolve_conj().resolve_neg().to(getattr(self._torch, dtype.name))
        tensor = tensor.t().contiguous().t()
        if self.place is None:
            return NumpyOperand(tensor.numpy(), self.name).block(context, dtype)
        with self._torch.cuda.device(self.place):
            return Block.from_gpu(context._native, tensor)


class OwnArray(ABC):
    """The base of Resolvent's own dense arrays."""

    @abstractmethod
    def _operand(self, name: str) -> Operand: ...


def is_tensor(data: object) -> bool:
    return "torch" in sys.modules and isinstance(data, sys.modules["torch"].Tensor)


def _is_of(data: object, module: str, kind: str) -> bool:
    """The module may be missing, or be half imported by another thread."""
    return isinstance(data, getattr(sys.modules.get(module), kind, ()))


def is_jax(data: object) -> bool:
    return _is_of(data, "jax", "Array")


def is_jax_sparse(data: object) -> bool:
    return _is_of(data, "jax.experimental.sparse", "JAXSparse")


def is_tracer(data: object) -> bool:
    return _is_of(data, "jax.core", "Tracer")


def is_sparse(data: Any) -> bool:
    """Whether it is a sparse matrix of SciPy, CuPy, PyTorch or JAX."""
    if is_tensor(data):
        return bool(data.layout != sys.modules["torch"].strided)
    return hasattr(data, "tocsr") or is_jax_sparse(data)


def operand(data: Any, name: str) -> Operand:
    if type(data) is np.ndarray and data.ndim > 0:
        return NumpyOperand(data, name)
    if isinstance(data, OwnArray):
        return data._operand(name)
    if is_sparse(data):
        raise InputError(f"{name} is sparse, but must be a dense array")
    if is_tensor(data):
        return TorchOperand(data, name)
    if "cupy" in sys.modules and isinstance(data, sys.modules["cupy"].ndarray):
        return CupyOperand(data, name)
    if is_jax(data):
        from ._jax_arrays import JaxOperand

        return JaxOperand(data, name)
    if hasattr(data, "__dlpack_device__") and data.__dlpack_device__()[0] not in _DLPACK_HOST_DEVICES:
        raise InputError(f"{name} is a {type(data).__name__} on a GPU; pass it through cupy.from_dlpack()")
    array = np.asarray(data)
    if array.dtype == object and array.ndim == 0:
        raise InputError(f"{name} must be an array, not a {type(data).__name__}")
    return NumpyOperand(array, name)


_DLPACK_HOST_DEVICES = (1, 3)  # Plain and pinned memory.
