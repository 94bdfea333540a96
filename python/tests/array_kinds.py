"""Converts NumPy's and SciPy's arrays to each library's, and back."""

import fake_cupy
import numpy as np


class Numpy:
    def __init__(self, context):
        self.context = context

    def dense(self, array):
        return array

    def sparse(self, matrix):
        return matrix

    def to_numpy(self, array):
        assert type(array) is np.ndarray
        return array


class FakeCupy(Numpy):
    def dense(self, array):
        return fake_cupy.queued_upload(array)

    def sparse(self, matrix):
        return fake_cupy.SparseMatrix(matrix)

    def to_numpy(self, array):
        assert type(array) is fake_cupy.ndarray
        return array.get()


class Cupy(Numpy):
    def __init__(self, context, cupy):
        super().__init__(context)
        self.cupy = cupy

    def dense(self, array):
        return self.cupy.asarray(array)

    def sparse(self, matrix):
        import cupyx.scipy.sparse

        if matrix.format == "dia":
            arrays = self.dense(matrix.data), self.dense(matrix.offsets)
            return cupyx.scipy.sparse.dia_matrix(arrays, shape=matrix.shape)
        return getattr(cupyx.scipy.sparse, f"{matrix.format}_matrix")(matrix)

    def to_numpy(self, array):
        assert type(array) is self.cupy.ndarray
        return array.get()


class Torch(Numpy):
    def __init__(self, context, torch):
        super().__init__(context)
        self.torch = torch
        self.device = "cpu" if context.device == "cpu" else "cuda"

    def dense(self, array):
        return self.torch.tensor(array, device=self.device)

    def sparse(self, matrix):
        if matrix.format in ("csr", "csc"):
            make = getattr(self.torch, f"sparse_{matrix.format}_tensor")
            return make(*map(self.dense, (matrix.indptr, matrix.indices, matrix.data)), matrix.shape)
        matrix = matrix.tocoo()
        positions = self.dense(np.array([matrix.row, matrix.col], np.int64))
        return self.torch.sparse_coo_tensor(positions, self.dense(matrix.data), matrix.shape)

    def to_numpy(self, array):
        assert type(array) is self.torch.Tensor
        assert array.device.type == self.device
        return array.cpu().numpy()
