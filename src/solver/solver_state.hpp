#pragma once

#include "solver/require_convergence.hpp"
#include "solver/set_up.hpp"

namespace resolvent::detail {

/// What a Solver holds: its inputs, and their set-up. It runs each public call on all ranks together, and
/// deals the columns out in panels. b, x, r and z are vectors or dense matrices.
template <class T>
class SolverState {
 public:
  SolverState(std::unique_ptr<MatrixSource<T>> matrix, const SolverOptions& options)
      : inputs_(std::move(matrix), options) {}

  /// Throws InputError during a solve.
  SolverInputs<T>& idle_inputs();
  /// A callback may call this one.
  void set_reuse(Reuse reuse) { inputs_.set_reuse(reuse); }
  /// What a setter calls if it changes what the set-up rests on.
  std::function<void()> discard() {
    return [this] { start_afresh(); };
  }
  void set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                      std::optional<Index> max_iterations);

  void set_up(Form form, Index columns);
  std::vector<Report> solve(const Window& b, const Window& x, Form form);
  /// They are complex, and T is real.
  std::vector<Report> solve_by_parts(const Window& b, const Window& x, Form form);
  void precondition(const Window& r, const Window& z, Form form);
  void current_iterate(const Window& x);
  std::string view() const { return view_of(inputs_, set_up_ ? &*set_up_ : nullptr); }

  IterateWriter iterate_writer;

 private:
  using V = Native<T>;

  struct Busy {
    explicit Busy(bool& own) : flag(own) { flag = true; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { flag = false; }
    bool& flag;
  };

  /// An error leaves each rank's set-up at another stage, so all drop theirs.
  template <class Work>
  auto together(Work work) {
    idle_inputs();
    const Busy busy(is_busy_);
    const FactorWatch::Watching watching(inputs_.factor_watch(), inputs_.watchers.heartbeat);
    try {
      return inputs_.ranks().together([&] {
        if (!set_up_) set_up_.emplace(inputs_);
        return work();
      });
    } catch (...) {
      if (!inputs_.ranks().is_alone()) start_afresh();
      throw;
    }
  }

  void start_afresh();
  int panel_width(Index columns) const;
  /// Calls `work(b, x, first_column)` for each panel, with what makes form(A) either A or Aᴴ.
  template <class Work>
  void for_each_panel(const Window& b, const Window& x, Form form, int width, Intent on_x, Work work);
  /// Both tolerances are multiplied by the share.
  std::vector<Report> solve_columns(const Window& b, const Window& x, Form form, double tolerance_share);

  SolverInputs<T> inputs_;
  std::optional<SetUp<T>> set_up_;
  Buffer<V> guesses_;
  Buffer<V> conjugates_;
  Form form_ = Form::plain;  // Of the latest solve.
  bool is_busy_ = false;
};

}  // namespace resolvent::detail
