#include "block.hpp"

#include <array>
#include <cstdint>

#include "parts.hpp"

namespace resolvent::python {

Block Block::imported(nb::handle source, Memory where) {
  using Imported = nb::ndarray<nb::ro, nb::f_contig>;
  const auto array = std::make_shared<Imported>();
  if (!nb::try_cast(source, *array, false) || array->ndim() < 1 || array->ndim() > 2)
    throw InputError("an operand is no column-major array of one or two dimensions");
  const auto extent = [&](std::size_t axis) {
    return axis < array->ndim() ? static_cast<Index>(array->shape(axis)) : 1;
  };
  return {const_cast<void*>(array->data()), extent(0), extent(1), array->dtype(), where, array};
}

Block Block::from_host(nb::handle array) { return imported(array, Memory::host); }

Block Block::from_gpu(const ContextHandle& context, nb::handle array) {
  // It takes a turn, since another thread may be capturing the stream as a graph.
  return context->start([&](const Context& own) {
    constexpr std::uintptr_t default_stream = 1;  // DLPack's name for the null stream.
    const auto stream = reinterpret_cast<std::uintptr_t>(own.stream());
    return WithoutGil::interrupt([&] {
      return imported(array.attr("__dlpack__")(nb::arg("stream") = stream != 0 ? stream : default_stream),
                      Memory::device);
    });
  });
}

IndexSpan Block::indices() const {
  if (dtype_ == nb::dtype<std::int32_t>()) return {static_cast<const std::int32_t*>(data_), rows_};
  if (dtype_ == nb::dtype<std::int64_t>()) return {static_cast<const std::int64_t*>(data_), rows_};
  throw InputError("indices must be integers of 32 or 64 bits");
}

Block Block::reshaped(Index rows, Index cols) const {
  if (rows < 0 || cols < 0 || rows * cols != rows_ * cols_)
    throw InputError("a shape does not fit an operand");
  return {data_, rows, cols, dtype_, where_, owner_};
}

nb::ndarray<nb::array_api> Block::exported(std::size_t dimensions, int gpu) const {
  const std::array shape{static_cast<std::size_t>(rows_), static_cast<std::size_t>(cols_)};
  const std::array<std::int64_t, 2> strides{1, rows_};
  const int device = gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value;
  return {data_,          std::min(dimensions, shape.size()),
          shape.data(),   nb::cast(*this, nb::rv_policy::copy),
          strides.data(), dtype_,
          device,         std::max(gpu, 0)};
}

void bind_block(nb::module_& module) {
  nb::class_<Block>(module, "Block")
      .def_static("from_host", &Block::from_host)
      .def_static("from_gpu", &Block::from_gpu)
      .def("reshaped", &Block::reshaped)
      .def("exported", &Block::exported);
}

}  // namespace resolvent::python
