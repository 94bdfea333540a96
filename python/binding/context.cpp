#include "parts.hpp"
#include "shared_context.hpp"

namespace resolvent::python {

namespace {

nb::dict counters_of(const ContextHandle& handle) {
  const Counters counters = handle->start([](const Context& context) { return context.counters(); });
  nb::dict table;
  table["bytes_to_device"] = counters.to_device.bytes;
  table["bytes_to_host"] = counters.to_host.bytes;
  table["bytes_in_use"] = counters.bytes_in_use;
  table["peak_bytes_in_use"] = counters.peak_bytes_in_use;
  return table;
}

/// No other thread uses the context between the calls that `work` makes.
void call_in_turn(const ContextHandle& handle, nb::handle work) {
  handle->start([&](const Context&) { WithoutGil::interrupt([&] { work(); }); });
}

}  // namespace

void bind_context(nb::module_& module) {
  using Unlocked = nb::call_guard<WithoutGil>;
  module.def(
      "gpu_count", [] { return list_gpus().size(); }, Unlocked());
  nb::class_<Ranks>(module, "Ranks");  // NOLINT(bugprone-unused-raii)
  nb::class_<ContextHandle>(module, "Context")
      .def_static("cpu", [](int threads) { return ContextHandle(Context::cpu(threads)); })
      .def_static("simulated", [] { return ContextHandle(Context::simulated()); })
      .def_static(
          "gpu", [](int ordinal) { return ContextHandle(Context::gpu(ordinal)); }, Unlocked())
      .def("description", [](const ContextHandle& self) { return self->context().description(); })
      .def("is_lost", [](const ContextHandle& self) { return self->is_lost(); })
      .def("in_turn", call_in_turn)
      .def("counters", counters_of)
      .def("release_unused_memory", [](const ContextHandle& self) {
        self->run([](const Context& context) { context.release_unused_memory(); });
      });
}

}  // namespace resolvent::python
