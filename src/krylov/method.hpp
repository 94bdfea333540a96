#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "krylov/iteration.hpp"
#include "krylov/step.hpp"

namespace resolvent::detail {

/// What a method iterates on. The operators must outlive it.
template <class V>
struct System {
  const Operator<V>& matrix;
  const Operator<V>* preconditioner;  ///< Applied on the right. Null for none.
  int columns;
  int restart;
};

/// A Krylov method only says which kernels start, make one iteration of, and finish a run. Its scalars stay
/// on the device, and once a column has stopped, the kernels leave it alone. So this class can replay batches
/// of iterations as graphs, one batch ahead of the device, and the result does not depend on their length.
template <class V>
class KrylovMethod : public Iteration<V> {
 public:
  KrylovMethod(const KrylovMethod&) = delete;
  KrylovMethod& operator=(const KrylovMethod&) = delete;
  ~KrylovMethod() override;

  /// Records the iterations. Call it once, before the first run.
  void capture();

  void run(std::span<const Goal> goals) final;
  Progress outcome(int column) const final { return outcomes_[column]; }

 protected:
  /// A method whose iterations differ has a cycle of that many, at whose end it must stop.
  KrylovMethod(const System<V>& system, int work_vectors, int cycle = 0);

  virtual void start() = 0;
  virtual void iterate(int index_in_cycle) = 0;
  virtual void finish() {}

  Backend& backend() const { return system_.matrix.backend(); }
  const Operator<V>& matrix() const { return system_.matrix; }
  Index rows() const { return system_.matrix.rows(); }
  int columns() const { return system_.columns; }
  Index stride() const { return stride_; }

  const Operator<V>* preconditioner() const { return system_.preconditioner; }
  Folded<V> folded() const { return {preconditioner() != nullptr ? preconditioner()->divisors() : nullptr}; }
  /// Whether the preconditioner needs calls of its own.
  static bool is_unfolded(const Operator<V>* preconditioner) {
    return preconditioner != nullptr && preconditioner->divisors() == nullptr;
  }
  void precondition_if_unfolded(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
    if (is_unfolded(preconditioner())) preconditioner()->apply(x, y, stopped);
  }

  Columns<V> work_vector(int index) const {
    return {work_.data() + stride_ * columns() * index, stride_, columns()};
  }
  void zero(Columns<V> vectors) const {
    backend().zero(vectors.data, {stride_ * columns() * Index{sizeof(V)}});
  }
  void copy(Columns<V> target, Columns<V> source) const {
    backend().copy(target.data, source.data, {stride_ * columns() * Index{sizeof(V)}}, Direction::on_device);
  }
  Cost cost(double multiply_adds, double passes) const;

  /// Room for the partial sums of a product, and for those of a step.
  Dots<V>* product_sums() const { return partials_.data(); }
  Dots<V>* step_sums() const { return partials_.data() + partials_.size() / 2; }

  /// In host memory: the goals before a run, and each column's progress once it has stopped.
  Progress* outcomes() const { return outcomes_.data(); }

  template <class State>
  static StopFlags stop_flags(const State* states) {
    return {reinterpret_cast<const int*>(&states->stop), sizeof(State) / sizeof(int)};
  }

 private:
  bool any_running() const;
  void replay_batches();

  System<V> system_;
  int cycle_;
  Index stride_;
  Buffer<V> work_;
  Buffer<Dots<V>> partials_;
  Mailbox<Progress> outcomes_;
  std::array<std::unique_ptr<Event>, 2> batch_done_;
  std::vector<Graph> batches_;
};

/// Each is defined in the file of its name.
template <class V>
std::unique_ptr<KrylovMethod<V>> make_cg(const System<V>& system);
template <class V>
std::unique_ptr<KrylovMethod<V>> make_bicgstab(const System<V>& system);
template <class V>
std::unique_ptr<KrylovMethod<V>> make_gmres(const System<V>& system);
template <class V>
std::unique_ptr<KrylovMethod<V>> make_preonly(const System<V>& system);

}  // namespace resolvent::detail
