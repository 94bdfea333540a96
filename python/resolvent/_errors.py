"""Exceptions. Each is also the built-in one that SciPy would raise."""


class Error(RuntimeError):
    """The base of Resolvent's exceptions. Objects stay usable after one."""


class InputError(Error, ValueError):
    """A wrong argument, size, type or option."""


class FileError(OSError, InputError):
    """A file that cannot be read or written. The message gives its name, the place and the cause."""


class FactorisationError(Error):
    """A matrix that does not have the factors asked for. The message names the row or column."""


class ConvergenceError(Error):
    """A solve that failed where there is no report to say so, or under -ksp_error_if_not_converged."""


class DeviceError(Error):
    """There is no GPU, or its runtime or a vendor's library failed."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed. The message says how much was needed."""


class ConvergenceWarning(RuntimeWarning):
    """Why a function with SciPy's return values failed, since those cannot say."""
