#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "block.hpp"
#include "parts.hpp"
#include "resolvent/io.hpp"
#include "signals.hpp"

namespace resolvent::python {

namespace {

using Path = std::filesystem::path;

FileReader open_file(const Path& path, std::optional<ScalarType> petsc_scalar) {
  return FileReader(path, petsc_scalar, [check = SignalCheck()](Index, Index) mutable { check(); });
}

template <Scalar T>
struct FileOperations {
  static Held<SparseMatrix<T>> read_sparse(const ContextHandle& context, FileReader& reader) {
    return {context, [&](const Context& own) { return reader.read_sparse<T>(own); }};
  }

  static Block read_dense(const ContextHandle& context, FileReader& reader) {
    return Block::holding<T>(context, [&](const Context& own) { return reader.read_dense<T>(own); });
  }

  static void write_sparse(const Path& path, const Held<SparseMatrix<T>>& a) {
    a.context()->run([&](const Context&) { write(path, *a); });
  }

  static void write_dense(const ContextHandle& context, const Path& path, const Block& a) {
    context->run([&](const Context& own) { write(path, a.matrix<T>(own)); });
  }

  static void write_vector(const ContextHandle& context, const Path& path, const Block& x) {
    context->run([&](const Context& own) { write(path, x.vector<T>(own)); });
  }
};

}  // namespace

void bind_files(nb::module_& module) {
  nb::enum_<ScalarType>(module, "ScalarType")
      .value("float32", ScalarType::f32)
      .value("float64", ScalarType::f64)
      .value("complex64", ScalarType::c64)
      .value("complex128", ScalarType::c128);
  nb::class_<ObjectInfo>(module, "ObjectInfo")
      .def_ro("scalar", &ObjectInfo::scalar)
      .def_prop_ro("is_sparse", [](const ObjectInfo& self) { return self.storage == Storage::sparse; })
      .def_ro("rows", &ObjectInfo::rows)
      .def_ro("cols", &ObjectInfo::cols);
  nb::class_<FileReader>(module, "FileReader")
      .def("next", &FileReader::next)
      .def("warnings", &FileReader::warnings);
  module.def("open_file", open_file, nb::arg(), nb::arg().none(), nb::call_guard<WithoutGil>());
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) {
    using Operations = FileOperations<T>;
    typed.def("read_sparse", &Operations::read_sparse)
        .def("read_dense", &Operations::read_dense)
        .def("write_sparse", &Operations::write_sparse)
        .def("write_dense", &Operations::write_dense)
        .def("write_vector", &Operations::write_vector);
  });
}

}  // namespace resolvent::python
