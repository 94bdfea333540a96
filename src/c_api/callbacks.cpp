#include "c_api/callbacks.hpp"

#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

void require_zero(int returned, const char* role) {
  if (returned != 0) throw Error(fmt::format("the {}'s {} {}", role, callback_returned, returned));
}

template <class T>
Apply<T> apply_of(resolvent_apply function, void* user, Memory where, const char* role) {
  if (function == nullptr) return {};
  return [=](const Vector<T>& x, Vector<T>& y) {
    const Vector<T> own_x = x.local();
    Vector<T> own_y = y.local();
    const auto call = [&](const auto& from, const auto& to) {
      // The simulated device has no stream to which the function could add its work.
      if (x.context().device() == Device::simulated) x.context().wait();
      require_zero(function(user, own_x.size(), from.data(), own_y.size(), to.data()), role);
    };
    where == Memory::host ? call(own_x.host_read(), own_y.host_overwrite())
                          : call(own_x.device_read(), own_y.device_overwrite());
  };
}

}  // namespace

template <Scalar T>
ShellPreconditioner<T> functions_of(const resolvent_operator* given, const char* name, const char* role,
                                    const Context& context) {
  if (required(given, name)->apply == nullptr) throw InputError(fmt::format("{}->apply is NULL", name));
  const Memory where = memory_of(given->memory, context);
  return {.apply = apply_of<T>(given->apply, given->user, where, role),
          .apply_adjoint = apply_of<T>(given->apply_adjoint, given->user, where, role)};
}

Monitor monitor_of(resolvent_monitor monitor, void* user) {
  if (monitor == nullptr) return {};
  return [=](const Iterate& now) {
    const resolvent_iterate iterate{.column = now.column,
                                    .iteration = now.iteration,
                                    .relative_residual = now.relative_residual,
                                    .true_relative_residual = now.true_relative_residual.value_or(no_number)};
    require_zero(monitor(user, &iterate), "monitor");
  };
}

#define RV_INSTANTIATE(T)                                                                           \
  template ShellPreconditioner<T> functions_of(const resolvent_operator*, const char*, const char*, \
                                               const Context&);
RV_INSTANTIATE(float)
RV_INSTANTIATE(double)
RV_INSTANTIATE(std::complex<float>)
RV_INSTANTIATE(std::complex<double>)

}  // namespace resolvent::c_api
