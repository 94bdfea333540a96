#include "krylov/methods/gmres_kernels.hpp"

#include "core/launch.hpp"
#include "krylov/methods/gmres.hpp"
#include "krylov/methods/gmres_cpu_kernels.hpp"

namespace resolvent::detail {

namespace {

/// A run is one cycle. The solver restarts it, from the true residual.
///
/// The flexible form (Saad) keeps each zⱼ = M⁻¹uⱼ and forms x from those, so M need not be linear.
template <class V>
class Gmres final : public KrylovMethod<V> {
 public:
  Gmres(const System<V>& system, bool flexible)
      : KrylovMethod<V>(system, shape(system, flexible)),
        length_(cycle_length(system)),
        flexible_(flexible) {}

  Columns<V> right_hand_sides() const override { return basis(0); }
  Columns<V> solutions() const override { return flexible_ ? basis(length_) : preconditioned(length_); }
  std::string describe() const override { return "restart " + std::to_string(length_); }

  /// Back substitution overwrites the small arrays, so they are put back.
  void preview(Columns<V> x) const override {
    const Buffer<Wide<V>> saved(this->backend(), scalars_.size());
    const Index bytes = scalars_.size() * Index{sizeof(Wide<V>)};
    this->backend().copy(saved.data(), scalars_.data(), {bytes}, Direction::on_device);
    form_solution(x);
    this->backend().copy(scalars_.data(), saved.data(), {bytes}, Direction::on_device);
  }

 private:
  using Project = gmres::Project<V>;

  static int cycle_length(const System<V>& system) {
    const SolverOptions& options = system.options;
    const Index rows = system.matrix.ranks().total(system.matrix.rows());
    return static_cast<int>(
        std::max<Index>(1, std::min({options.gmres_restart, options.max_iterations, rows})));
  }

  static MethodShape shape(const System<V>& system, bool flexible) {
    const int length = cycle_length(system);
    const int preconditioned_vectors = flexible ? length : system.preconditioner != nullptr ? 1 : 0;
    return {.work_vectors = length + 1 + preconditioned_vectors,
            .own_launches = 4,
            .period = length,
            .cycles = true,
            .sum_bytes = ceil_div(length, Project::group) * Index{sizeof(typename Project::Sum)}};
  }

  void start() override {
    for_each(this->backend(), this->columns(), BeginState<gmres::State>{this->outcomes(), states_.data()});
    if (this->folded().divisors != nullptr)
      this->preconditioner()->apply(basis(0), preconditioned(0), stopped());
  }

  // Besides the matrix, 2 j + 10 passes over vectors with Jacobi.
  void iterate(int j) override {
    const Columns<V> input = preconditioned(j);
    this->precondition_if_unfolded(basis(j), input, stopped());
    const auto product_dots =
        this->matrix().apply_with_dots(input, basis(j + 1), {input, this->product_sums()}, stopped());
    project(j, product_dots);
    orthogonalise(j);
  }

  void project(int j, Partials<Dots<V>> product_dots) {
    const Timed timed(this->backend(), "gmres project", this->cost(2 * (j + 1), j + 2));
    gmres::FindWeights<V> weights{cycle_, j, this->global_sums().add(product_dots, this->columns())};
    for (int first = 0; first <= j; first += Project::group) {
      const auto sums = group_sums(first / Project::group);
      sweep(project_teams_, Project{cycle_, j, first, sums});
      const auto global = this->global_sums().add(sums, this->columns());
      if (first == 0) weights.first_group = global;
    }
    this->global_sums().send();
    launch(1, weights);
  }

  void orthogonalise(int j) {
    const Timed timed(this->backend(), "gmres orthogonalise",
                      this->cost(j + 3, j + (this->folded().divisors != nullptr ? 5 : 3)));
    const Partials<double> square{reinterpret_cast<double*>(this->step_sums()),
                                  teams<gmres::Orthogonalise<V>>()};
    sweep(square.count, gmres::Orthogonalise<V>{cycle_, j, this->folded(), preconditioned(j + 1), square});
    launch(1, gmres::Rotate<V>{cycle_, j, this->global_sums()(square, this->columns())});
  }

  void finish() override { form_solution(solutions()); }

  /// x = M⁻¹ V c, or Z c.
  void form_solution(Columns<V> x) const {
    {
      const Timed timed(this->backend(), "gmres solution");
      launch(1, gmres::BackSubstitute<V>{cycle_});
      sweep(teams<gmres::FormSolution<V>>(), gmres::FormSolution<V>{cycle_, flexible_ ? length_ + 1 : 0});
    }
    if (this->preconditioner() != nullptr && !flexible_) {
      this->preconditioner()->apply(basis(length_), x, {});
    } else if (x.data != basis(length_).data) {
      this->copy(x, basis(length_));
    }
  }

  Columns<V> basis(int j) const { return this->work_vector(j); }
  /// Where M⁻¹uⱼ is.
  Columns<V> preconditioned(int j) const {
    return this->work_vector(this->preconditioner() != nullptr ? length_ + 1 + (flexible_ ? j : 0) : j);
  }
  StopFlags stopped() const override { return this->stop_flags(states_.data()); }

  Partials<typename Project::Sum> group_sums(int group) const {
    return {group_sums_.data() + Index{group} * project_teams_ * this->columns(), project_teams_};
  }

  template <class Kernel>
  int teams() const {
    return this->backend().teams(this->rows(), Kernel::occupancy);
  }

  template <class Kernel>
  void launch(int team_count, const Kernel& kernel) const {
    launch_teams(this->backend(), {team_count, this->columns()}, kernel);
  }

  /// A pass over the basis.
  template <class Kernel>
  void sweep(int team_count, const Kernel& kernel) const {
    if (this->backend().is_accelerator()) return launch(team_count, kernel);
    cpu::launch(static_cast<CpuBackend&>(this->backend()), {team_count, this->columns()},
                gmres::ByTiles<Kernel>{kernel});
  }

  const int length_;
  const bool flexible_;
  const int project_teams_ = teams<Project>();
  const Buffer<gmres::State> states_{this->backend(), this->columns()};
  const Buffer<Wide<V>> scalars_{this->backend(), gmres::Arrays<V>::count(length_) * this->columns()};
  const Buffer<typename Project::Sum> group_sums_{
      this->backend(), ceil_div(length_, Project::group) * project_teams_* this->columns()};
  const gmres::Cycle<V> cycle_{length_,         this->rows(),   basis(0),
                               scalars_.data(), states_.data(), this->outcomes()};
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_gmres_cycle(const System<V>& system, bool flexible) {
  return std::make_unique<Gmres<V>>(system, flexible);
}

template <class V>
std::unique_ptr<KrylovMethod<V>> make_gmres(const System<V>& system) {
  return make_gmres_cycle(system, false);
}

#define RV_INSTANTIATE(V)                                                                         \
  RV_ON_HOST(template std::unique_ptr<KrylovMethod<V>> make_gmres_cycle(const System<V>&, bool);) \
  RV_GPU_KERNEL(gmres::Project<V>)                                                                \
  RV_GPU_KERNEL(gmres::FindWeights<V>)                                                            \
  RV_GPU_KERNEL(gmres::Orthogonalise<V>)                                                          \
  RV_GPU_KERNEL(gmres::Rotate<V>)                                                                 \
  RV_GPU_KERNEL(gmres::BackSubstitute<V>)                                                         \
  RV_GPU_KERNEL(gmres::FormSolution<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)
RV_GPU_KERNEL(ForEach<BeginState<gmres::State>>)

#ifndef RV_GPU_COMPILER
const MethodType gmres_type{.name = "gmres",
                            .options = gmres_options,
                            .validate = validate_restart,
                            .keeps_basis = true,
                            .has_sides = true,
                            .make = RV_METHOD_MAKERS(make_gmres)};
#endif

}  // namespace resolvent::detail
