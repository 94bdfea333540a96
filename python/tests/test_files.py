import ctypes.util
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from systems import DTYPES, general, random

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")


def needs(library):
    is_missing = ctypes.util.find_library(library) is None
    return pytest.mark.skipif(is_missing, reason=f"LEFT OUT, since it needs lib{library}")


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_scipy_and_we_read_each_other(tmp_path, dtype):
    A, path = general(dtype), tmp_path / "a.mtx"
    scipy.io.mmwrite(path, A)
    assert np.array_equal(rv.read(path).to_scipy().toarray(), A.toarray())
    rv.write(str(path), A.tocsc())
    assert np.array_equal(scipy.io.mmread(path, spmatrix=False).toarray(), A.toarray())


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("shape", "kind"), [(5, rv.Vector), ((5, 2), rv.DenseMatrix)])
def test_dense_round_trip(tmp_path, shape, kind, dtype):
    values = random(shape, dtype)
    rv.write(tmp_path / "x.petsc", kind(values))
    rv.write(tmp_path / "x.mtx.gz", values)
    for back in rv.read(tmp_path / "x.petsc", file_dtype=dtype), rv.read(tmp_path / "x.mtx.gz", dtype=dtype):
        assert (type(back), back.dtype) == (kind, dtype)
        assert np.array_equal(back.to_numpy(), values)


def test_a_matrix_and_its_right_hand_side(tmp_path):
    first, second, both = (tmp_path / f"{name}.petsc" for name in "abc")
    rv.write(first, general())
    rv.write(second, random(196))
    both.write_bytes(first.read_bytes() + second.read_bytes())
    A, b = rv.read_all(both)
    x, _ = rv.solve(A, b)
    assert (b - A @ x).norm() <= 1e-8 * b.norm()


@pytest.mark.parametrize("dtype", [*DTYPES, np.float16, ">f8", ">c8", np.int64, np.uint8, np.bool_])
@pytest.mark.parametrize("order", "CF")
@needs("archive")
def test_numpy_arrays_are_read(tmp_path, dtype, order):
    values = np.asarray(np.arange(6).reshape(3, 2) % 5, dtype, order)
    np.save(tmp_path / "a.npy", values)
    np.savez_compressed(tmp_path / "a.npz", values)
    for name in "a.npy", "a.npz":
        assert np.array_equal(rv.read(tmp_path / name).to_numpy(), values)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
@needs("archive")
def test_scipy_matrices_are_read(tmp_path, layout, dtype):
    dense = np.triu(random((4, 6), dtype), -1)
    A = sp.bsr_array(dense, blocksize=(2, 3)) if layout == "bsr" else sp.coo_array(dense).asformat(layout)
    for order in "CF":
        A.data = A.data.copy(order)
        sp.save_npz(tmp_path / "a.npz", A, compressed=layout != "csr")
        back = rv.read(tmp_path / "a.npz")
        assert back.dtype == dtype
        assert np.array_equal(back.to_scipy().toarray(), dense)


@pytest.mark.parametrize("dtype", DTYPES)
@needs("archive")
def test_numpy_and_scipy_read_what_we_write(tmp_path, dtype):
    rv.write(tmp_path / "a.npz", general(dtype))
    A = sp.load_npz(tmp_path / "a.npz")
    assert A.dtype == dtype
    assert np.array_equal(A.toarray(), general(dtype).toarray())
    for values in random(5, dtype), random((5, 2), dtype):
        rv.write(tmp_path / "x.npy", values)
        rv.write(tmp_path / "x.npz", values)
        with np.load(tmp_path / "x.npz") as arrays:
            for back in np.load(tmp_path / "x.npy"), arrays["arr_0"]:
                assert back.dtype == dtype
                assert np.array_equal(back, values)


@needs("archive")
def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "system.npz", K=general(), f=np.ones(196))
    with pytest.raises(rv.FileError, match="K.npy.*never unpickled.*save_npz"):
        rv.read(tmp_path / "system.npz")
    assert np.array_equal(rv.read(f"{tmp_path}/system.npz:f").to_numpy(), np.ones(196))


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("in_struct", [False, True])
@needs("matio")
def test_matlab_systems_are_read(tmp_path, in_struct, compress, dtype):
    system = {"b": random((196, 1), dtype), "title": "a grid", "id": 7, "A": general(dtype)}
    scipy.io.savemat(
        tmp_path / "a.mat", {"Problem": system} if in_struct else system, do_compression=compress
    )
    A, b = rv.read_all(tmp_path / "a.mat")
    assert np.array_equal(A.to_scipy().toarray(), system["A"].toarray())
    assert np.array_equal(b.to_numpy(), system["b"].ravel())


@needs("archive")
def test_the_collections_archive_is_read(tmp_path):
    b = random((196, 1))
    (tmp_path / "grid").mkdir()
    scipy.io.mmwrite(tmp_path / "grid/grid.mtx", general())
    scipy.io.mmwrite(tmp_path / "grid/grid_b.mtx", b)
    with tarfile.open(tmp_path / "grid.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "grid", "grid")
    A, back = rv.read_all(tmp_path / "grid.tar.gz")
    assert np.array_equal(A.to_scipy().toarray(), general().toarray())
    assert np.array_equal(back.to_numpy(), b.ravel())


@needs("archive")
def test_a_zip_that_declares_too_much_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.npy", bytes(1000))
    honest, huge = ((size).to_bytes(4, "little") for size in (1000, 10**9))
    (tmp_path / "a.npz").write_bytes((tmp_path / "a.npz").read_bytes().replace(honest, huge))
    with pytest.raises(rv.FileError, match="expand past the limit"):
        rv.read(tmp_path / "a.npz")


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("delimiter", " ,;\t")
def test_numpy_tables_are_read(tmp_path, delimiter, dtype):
    values = random((5, 3), dtype)
    np.savetxt(tmp_path / "a.txt", values, delimiter=delimiter, header=delimiter.join("uvw"), comments="")
    assert np.array_equal(rv.read(tmp_path / "a.txt").to_numpy(), values)


def test_scipys_harwell_boeing_file_needs_no_last_line_end(tmp_path):
    text = io.StringIO()
    scipy.io.hb_write(text, general().tocsc())
    (tmp_path / "a.rua").write_text(text.getvalue().rstrip())
    assert np.array_equal(rv.read(tmp_path / "a.rua").to_scipy().toarray(), general().toarray())


def test_format_libraries_are_loaded_only_when_needed(tmp_path):
    np.save(tmp_path / "x.npy", np.ones(3))
    script = "import sys, resolvent; resolvent.read(sys.argv[1]); print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([sys.executable, "-c", script, tmp_path / "x.npy"], text=True)
    assert "libresolvent" in maps
    assert "libarchive" not in maps
    assert "libmatio" not in maps


def test_errors_name_the_file_and_the_place(tmp_path):
    with pytest.raises(OSError, match="absent.mtx"):
        rv.read(tmp_path / "absent.mtx")
    path = tmp_path / "bad.mtx"
    path.write_bytes(b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 \xff\n")
    with pytest.raises(rv.FileError, match="bad.mtx.*3"):
        rv.read(path)


def test_the_command(tmp_path):
    rv.write(tmp_path / "a.mtx", general())
    command = [sys.executable, "-m", "resolvent", "solve", "--json"]
    assert json.loads(subprocess.check_output([*command, tmp_path / "a.mtx"]))["converged"]
    assert subprocess.run([*command, tmp_path / "absent.mtx"], capture_output=True).returncode == 2
