#include "solver/solver_state.hpp"

#include <fmt/core.h>

#include "dense/panel.hpp"
#include "operator/column_kernels.hpp"
#include "operator/panels.hpp"
#include "solver/attempts.hpp"
#include "sparse/product/product_vectors.hpp"

namespace resolvent::detail {

namespace {

Orientation orientation_of(Form form) { return transposes(form) ? Orientation::adjoint : Orientation::plain; }

bool is_conjugated(Form form) { return form == Form::transposed || form == Form::conjugated; }

}  // namespace

template <class T>
SolverInputs<T>& SolverState<T>::idle_inputs() {
  if (is_busy_) throw InputError("a solver cannot be used from its own callback");
  return inputs_;
}

template <class T>
void SolverState<T>::start_afresh() {
  set_up_.reset();
  inputs_.matrix().forget_products();
  if (MatrixSource<T>* other = inputs_.preconditioner_matrix()) other->forget_products();
}

template <class T>
void SolverState<T>::set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                                    std::optional<Index> max_iterations) {
  const Index old_limit = inputs_.options().max_iterations;
  idle_inputs().set_tolerances(relative, absolute, max_iterations);
  if (set_up_) set_up_->follow_limit(old_limit);
}

template <class T>
int SolverState<T>::panel_width(Index columns) const {
  const MatrixSource<T>& matrix = inputs_.matrix();
  const Index longest = std::max(matrix.row_layout().local_rows(), matrix.column_layout().local_rows());
  return static_cast<int>(std::min<Index>(widest_panel(inputs_.ranks().max(longest)), columns));
}

/// conj(B) x = b is B conj(x) = conj(b).
template <class T>
template <class Work>
void SolverState<T>::for_each_panel(const Window& b, const Window& x, Form form, int width, Intent on_x,
                                    Work work) {
  Backend& backend = inputs_.backend();
  const bool conjugates = is_complex<V> && is_conjugated(form);
  if (conjugates && conjugates_.size() < b.rows() * width) conjugates_ = Buffer<V>(backend, b.rows() * width);
  const Lease b_lease = b.lease(Memory::device, Intent::read);
  const Lease x_lease = x.lease(Memory::device, on_x);
  for (Index first = 0; first < b.cols(); first += width) {
    const Columns<const V> in = panel_of<const V>(b_lease, b, first, width);
    const Columns<V> out = panel_of<V>(x_lease, x, first, width);
    if (!conjugates) {
      work(in, out, first);
      continue;
    }
    const Columns<V> conjugate{conjugates_.data(), b.rows(), in.count};
    const auto conjugate_x = [&] { copy_or_conjugate<V>(backend, {x.rows(), out, out, true}); };
    copy_or_conjugate<V>(backend, {b.rows(), in, conjugate, true});
    if (on_x == Intent::modify) conjugate_x();
    try {
      work(conjugate, out, first);
    } catch (...) {
      conjugate_x();
      throw;
    }
    conjugate_x();
  }
}

template <class T>
void SolverState<T>::set_up(Form form, Index columns) {
  together([&] {
    if (columns < 1)
      throw InputError(fmt::format("set_up: there must be at least 1 column, not {}", columns));
    const auto guards = inputs_.guard_values();
    set_up_->look_for_changes(orientation_of(form));
    set_up_->prepare_first(orientation_of(form), panel_width(columns), columns);
    const FactorisationError* error = set_up_->tree().error();
    if (error != nullptr && inputs_.fixed_preconditioner()) throw FactorisationError(*error);
  });
}

template <class T>
void SolverState<T>::precondition(const Window& r, const Window& z, Form form) {
  together([&] {
    if (!inputs_.is_square()) throw InputError("precondition: the matrix is not square");
    inputs_.require_operands(r, z, form);
    const auto guards = inputs_.guard_values();
    const int width = panel_width(std::max<Index>(r.cols(), 1));
    set_up_->prepare_preconditioner(orientation_of(form), width);
    if (const FactorisationError* error = set_up_->tree().error()) throw FactorisationError(*error);

    const Timed timed(inputs_.backend(), "precondition");
    const Operator<V>* inverse = set_up_->system().workspace()->inverse();
    for_each_panel(r, z, form, width, Intent::overwrite,
                   [&](Columns<const V> in, Columns<V> out, Index /*first*/) {
                     inverse != nullptr ? inverse->apply(in, out, {})
                                        : copy_columns(inputs_.backend(), r.rows(), in, out, {});
                   });
  });
}

template <class T>
void SolverState<T>::current_iterate(const Window& x) {
  constexpr const char* call = "current_iterate";
  if (!iterate_writer) throw InputError(fmt::format("{}: only a monitor can ask for the iterate", call));
  const MatrixSource<T>& matrix = inputs_.matrix();
  const RowLayout& layout = transposes(form_) ? matrix.row_layout() : matrix.column_layout();
  require_same_context(call, matrix.context(), x.context());
  require_size(call, "the length of x", x.global_rows(), layout.rows());
  require_layout(call, "x", x.row_layout(), layout);
  const Lease lease = x.lease(Memory::device, Intent::overwrite);
  const Columns<V> target = panel_of<V>(lease, x, 0, 1);
  iterate_writer(target.data);
  if (is_complex<V> && is_conjugated(form_))
    copy_or_conjugate<V>(inputs_.backend(), {x.rows(), target, target, true});
}

template <class T>
std::vector<Report> SolverState<T>::solve(const Window& b, const Window& x, Form form) {
  std::vector<Report> reports = together([&] { return solve_columns(b, x, form, 1); });
  require_convergence(inputs_.options(), reports);
  return reports;
}

template <class T>
std::vector<Report> SolverState<T>::solve_columns(const Window& b, const Window& x, Form form,
                                                  double tolerance_share) {
  inputs_.require_operands(b, x, form);
  if (b.cols() == 0) return {};
  form_ = form;

  const SolverOptions& options = inputs_.options();
  const auto guards = inputs_.guard_values();
  const Orientation orientation = orientation_of(form);
  const int width = panel_width(b.cols());
  const Stopwatch stopwatch;
  set_up_->seconds = 0;
  set_up_->look_for_changes(orientation);
  const auto prepare_from = [&](Index first) {
    return set_up_->unless_interrupted([&] { set_up_->prepare_first(orientation, width, b.cols() - first); });
  };
  bool is_ready = prepare_from(0);

  std::vector<Report> reports;
  const Timed timed(inputs_.backend(), "solve");
  const auto solve_panel = [&](Columns<const V> in, Columns<V> out, Index first) {
    if (first > 0) is_ready = is_ready && prepare_from(first);
    Attempts<T> attempts(*set_up_, {in, out, first, width, orientation}, tolerance_share, guesses_);
    std::ranges::move(is_ready ? attempts.run() : attempts.without_set_up(), std::back_inserter(reports));
  };
  for_each_panel(b, x, form, width, options.use_initial_guess ? Intent::modify : Intent::overwrite,
                 solve_panel);
  const double solve_seconds = stopwatch.seconds() - set_up_->seconds;
  const bool prints = inputs_.ranks().rank() == 0;
  for (Report& report : reports) {
    report.setup_seconds = set_up_->seconds;
    report.solve_seconds = solve_seconds;
    if (options.print_reason && prints) fmt::print("{}\n", to_string(report));
  }
  if (options.print_view && prints) fmt::print("{}", view());
  return reports;
}

#define RV_INSTANTIATE(T)                                                                    \
  template SolverInputs<T>& SolverState<T>::idle_inputs();                                   \
  template void SolverState<T>::start_afresh();                                              \
  template void SolverState<T>::set_tolerances(std::optional<double>, std::optional<double>, \
                                               std::optional<Index>);                        \
  template void SolverState<T>::set_up(Form, Index);                                         \
  template void SolverState<T>::precondition(const Window&, const Window&, Form);            \
  template void SolverState<T>::current_iterate(const Window&);                              \
  template std::vector<Report> SolverState<T>::solve(const Window&, const Window&, Form);    \
  template std::vector<Report> SolverState<T>::solve_columns(const Window&, const Window&, Form, double);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
