#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/ranks/global_sums.hpp"
#include "krylov/iteration.hpp"

#include "krylov/steering.hpp"
#include "krylov/step.hpp"
#include "operator/null_space.hpp"
#include "options/types.hpp"

namespace resolvent::detail {

/// What a method iterates on. The operators must outlive it.
template <class V>
struct System {
  const Operator<V>& matrix;
  const Operator<V>* preconditioner;  ///< Applied on the right. Null for none.
  int columns;
  const SolverOptions& options;               ///< Read only while the method is made.
  const Operator<V>* adjoint = nullptr;       ///< Aᴴ, for lsqr only.
  const Subspace<V>* beyond_range = nullptr;  ///< The null space of Aᴴ, if one was declared.
  SteeringNorm norm{};                        ///< For the methods that weigh their residual.
  bool is_captured_whole = false;             ///< A graph may hold a whole run.

  /// Whether the preconditioner needs calls of its own.
  bool is_unfolded() const { return preconditioner != nullptr && preconditioner->divisors() == nullptr; }
};

/// An odd number of whole slices, so that vectors are aligned but do not fall on the same cache sets.
inline Index padded_length(Index rows) { return (ceil_div(rows, warp_size) | 1) * warp_size; }

/// What the driver needs to know of a method.
struct MethodShape {
  int work_vectors;
  int own_launches;          ///< In one iteration, besides those of the operators.
  int products = 1;          ///< With the matrix, and as many with the preconditioner.
  int period = 1;            ///< After so many iterations the same kernels recur, on the same vectors.
  bool cycles = false;       ///< Whether a run ends with the first period.
  Index sum_bytes = 0;       ///< In one reduction, for one column, beyond two Dots.
  bool is_resident = false;  ///< Whether iterate() makes a whole batch of iterations.
};

/// A Krylov method only says which kernels start, make one iteration of, and finish a run. Its scalars stay
/// on the device, and once a column has stopped, the kernels leave it alone. So this class can run batches
/// of iterations, one batch ahead of the device, and the result does not depend on their length.
template <class V>
class KrylovMethod : public Iteration<V> {
 public:
  KrylovMethod(const KrylovMethod&) = delete;
  KrylovMethod& operator=(const KrylovMethod&) = delete;
  ~KrylovMethod() override;

  void run(std::span<const Goal> goals, const Observer& observer) final;
  Progress outcome(int column) const final { return outcomes_[column]; }
  void preview(Columns<V> x) const override { copy(x, this->solutions()); }

  // An inner solve's kernels put the goals in outcomes() themselves, and then call one of the next two.

  /// In host memory: the goals before a run, and each column's progress once it has stopped.
  Progress* outcomes() const { return outcomes_.data(); }
  /// Like run(), once the host can see the goals.
  void run_to_goals(const Observer& observer);
  /// A whole run of at most so many iterations, with no wait. Returns how many it may make.
  Index enqueue_run(Index iterations);
  int launches_in_an_iteration() const { return launches_; }
  bool can_be_captured() const { return !has_callbacks_; }
  /// Any but `running` says why no run can start.
  virtual Stop obstacle() const { return Stop::running; }

 protected:
  KrylovMethod(const System<V>& system, const MethodShape& shape);

  virtual void start() = 0;
  virtual void iterate(int index_in_period) = 0;
  virtual void finish() {}
  /// The flags in the columns' states, as the latest kernel left them.
  virtual StopFlags stopped() const = 0;

  /// Whether the host looks at every iteration of this run.
  bool goes_one_by_one() const { return goes_one_by_one_; }

  Backend& backend() const { return backend_; }
  const Operator<V>& matrix() const { return system_.matrix; }
  const Communicator& ranks() const { return matrix().ranks(); }
  /// Pass partial sums through it before a kernel adds them up.
  const GlobalSums& global_sums() const { return global_sums_; }
  /// The length of this rank's part of x, and of the work vectors.
  Index rows() const { return (system_.adjoint != nullptr ? *system_.adjoint : matrix()).rows(); }
  int columns() const { return system_.columns; }
  Index stride() const { return stride_; }

  const Operator<V>* preconditioner() const { return system_.preconditioner; }
  Folded<V> folded() const { return {preconditioner() != nullptr ? preconditioner()->divisors() : nullptr}; }
  bool is_unfolded() const { return system_.is_unfolded(); }
  void precondition_if_unfolded(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
    if (is_unfolded()) preconditioner()->apply(x, y, stopped);
  }

  /// z = M⁻¹r, with rᴴz and rᴴr. With no preconditioner z must be r.
  Partials<Dots<V>> precondition(Columns<const V> r, Columns<V> z) const {
    const DotRequest<V> dots{r, step_sums(), DotRequest<V>::Norm::of_u};
    return preconditioner() != nullptr ? preconditioner()->apply_with_dots(r, z, dots, stopped())
                                       : find_dots<V>(backend(), rows(), z, dots, stopped());
  }

  /// The same sums, with the square of the steering norm in place of rᴴr. With divisors, `r` holds the
  /// residual over them.
  Partials<Dots<V>> weighed(Partials<Dots<V>> sums, Columns<const V> r, const V* divisors = nullptr) const;
  const SteeringNorm& steering_norm() const { return system_.norm; }

  /// y = A x, with xᴴy.
  Partials<Dots<V>> quadratic_form(Columns<const V> x, Columns<V> y) const {
    return matrix().apply_with_dots(x, y, {x, product_sums(), DotRequest<V>::Norm::of_u}, stopped());
  }

  Columns<V> work_vector(int index) const {
    return {work_.data() + stride_ * columns() * index, stride_, columns()};
  }
  void zero(Columns<V> vectors) const {
    backend().zero(vectors.data, {stride_ * columns() * Index{sizeof(V)}});
  }
  void copy(Columns<V> target, Columns<V> source) const {
    for (int column = 0; column < columns(); ++column)
      backend().copy(target[column], source[column], {rows() * Index{sizeof(V)}}, Direction::on_device);
  }
  Cost cost(double multiply_adds, double passes) const { return cost(multiply_adds, passes, rows()); }
  Cost cost(double multiply_adds, double passes, Index length) const;

  /// Room for the partial sums of a product, and for those of a step.
  Dots<V>* product_sums() const { return partials_.data(); }
  Dots<V>* step_sums() const { return partials_.data() + partials_.size() / 2; }

  template <class State>
  static StopFlags stop_flags(const State* states) {
    return {reinterpret_cast<const int*>(&states->stop), sizeof(State) / sizeof(int)};
  }

 private:
  struct Batch {
    int first;
    int last;
    bool has_run = false;
    Graph graph{};
  };

  void plan_batches();
  bool any_running() const;
  void enqueue(const std::function<void()>& iterations) const;
  void launch(Batch& batch);
  bool may_go_on(const Observer& observer, Stopwatch& since_last_look);
  void run_in_batches(const Observer& observer);
  void run_one_by_one(const Observer& observer);

  Backend& backend_;
  System<V> system_;
  MethodShape shape_;
  Index stride_;
  Buffer<V> work_;
  Buffer<Dots<V>> partials_;
  Mailbox<Progress> outcomes_;
  std::array<std::unique_ptr<Event>, 2> batch_done_;
  GlobalSums global_sums_;
  bool has_callbacks_;
  bool uses_graphs_;
  int launches_ = 0;
  bool goes_one_by_one_ = false;
  std::vector<Batch> batches_;
};

// The methods that others are made of.
#define RV_DECLARE_METHOD(name) \
  template <class V>            \
  std::unique_ptr<KrylovMethod<V>> make_##name(const System<V>& system);
RV_DECLARE_METHOD(cg)
RV_DECLARE_METHOD(cg_single_reduction)
RV_DECLARE_METHOD(cg_resident)  // Null if the system does not suit it.
RV_DECLARE_METHOD(chebyshev)
#undef RV_DECLARE_METHOD

// Both compilers read a method's file, which ends by naming its kernels and its type. Each takes its own
// share.
#ifdef RV_GPU_COMPILER
#define RV_ON_HOST(...)
#else
#define RV_ON_HOST(...) __VA_ARGS__
#define RV_GPU_KERNEL(...)
#define RV_GPU_RESIDENT_KERNEL(...)
#endif
#define RV_METHOD(name, V) \
  RV_ON_HOST(template std::unique_ptr<KrylovMethod<V>> make_##name(const System<V>&);)
#define RV_METHOD_MAKERS(make) \
  { make<float>, make<double>, make<Complex<float>>, make<Complex<double>> }

template <class V>
std::unique_ptr<KrylovMethod<V>> make_method(Method method, const System<V>& system) {
  return std::get<MakeMethod<V>>(type_of(method).make)(system);
}

}  // namespace resolvent::detail
