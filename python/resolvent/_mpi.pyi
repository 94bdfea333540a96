# The extension that python/binding/mpi.cpp defines.

from ._native import Context, Ranks

is_open_mpi: bool

def join(local: Context, fortran_communicator: int, transport: str, /) -> Ranks: ...
