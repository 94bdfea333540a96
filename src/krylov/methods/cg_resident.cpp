// Conjugate gradients in one resident kernel, for a system so small that launches would take most of its
// time. The matrix stays in the multiprocessors' own caches, and teams wait for each other twice an
// iteration. They multiply z while the sum for β is under way, and q = A p follows by a recurrence.

#include "core/resident.hpp"
#include "core/shared_words.hpp"
#include "krylov/methods/cg_steps.hpp"
#include "krylov/recurrence.hpp"
#include "sparse/product/packed_product.hpp"
#include "sparse/product/sparse_operator.hpp"

namespace resolvent::detail::cg {

/// Rows of one width, stored by steps. A short row is filled up with zeros on its diagonal.
template <class V>
struct EvenRows {
  int rows;
  int width;
  LocalIndex* columns;
  V* values;
};

template <class V>
struct CopyEvenRows {
  Csr<V> matrix;
  EvenRows<V> copy;

  RV_KERNEL void operator()(Index row) const {
    for (int step = 0; step < copy.width; ++step) {
      const Index k = matrix.begin(row) + step;
      const bool exists = k < matrix.end(row);
      copy.columns[step * copy.rows + row] = exists ? matrix.columns[k] : static_cast<LocalIndex>(row);
      copy.values[step * copy.rows + row] = exists ? matrix.values[k] : V{};
    }
  }
};

template <class V>
struct Resident {
  static constexpr int occupancy = 2;
  using State = cg::State<V>;
  using TwoSums = Sums<double, 2>;

  EvenRows<V> matrix;
  Folded<V> m;
  SteeringNorm norm;
  V* x;
  V* p;
  V* q;
  V* z;
  SharedWords<V> posted_z;
  SharedWords<TwoSums> r_dot_z;  ///< With rᴴr.
  SharedWords<double> p_dot_q;
  const State* before;
  State* after;
  Progress* outcome;
  int iterations;  ///< With none it starts a run, from r in q and zeros in x, p and z.

  template <class Team>
  RV_KERNEL State begin(Team /*team*/) const {
    return *before;
  }

  template <class Team>
  RV_KERNEL bool run(Team team, State& state, int phase) const {
    if (!state.running()) return false;
    phase % 2 == 0 ? update_residual(team, state) : update_direction(team, state);
    return phase < 1 || phase + 1 < 2 * iterations;
  }

  template <class Team>
  RV_KERNEL void end(Team team, const State& state) const {
    if (team.index() != 0 || !team.leads()) return;
    *after = state;
    if (before->running() && !state.running()) *outcome = state;
  }

  RV_KERNEL static std::uint32_t edition(const State& state) {
    return static_cast<std::uint32_t>(state.iterations + 1);
  }

  /// α = ρ / pᴴq;  r −= α q;  z = M⁻¹r.  At the start α is −1.
  template <class Team>
  RV_KERNEL void update_residual(Team team, State& state) const {
    const UpdateResidual<V> rule{z, q, m};
    Dots<V> dots;
    const bool updated = team.template sweep<1>(
        matrix.rows, Order::forward, dots,
        [&](Index row) {
          return rule.load({row, row});
        },
        [&] { return iterations == 0 || rule.advance(state, {p_dot_q.total(team, edition(state))}); },
        [&](Index row, const auto& inputs, Dots<V>& own) {
          const double square = own.square;
          rule(state, {row, row}, inputs, own);
          if (norm.shares != nullptr)
            own.square = square + norm.squared_term(*norm.shares, row, m.times(inputs.d, z[row]));
          posted_z.post(row, edition(state), z[row]);
        });
    if (updated) r_dot_z.post_sum(team, edition(state), {{real(dots.cross), dots.square}});
  }

  struct Inputs {
    V x, p, q, z, a_z;
  };

  /// β = ρ / ρ_old;  x += α p;  p = z + β p;  q = A z + β q.
  template <class Team>
  RV_KERNEL void update_direction(Team team, State& state) const {
    double curvature = 0;
    team.template sweep<1>(
        matrix.rows, Order::forward, curvature,
        [&](Index row) {
          return Inputs{x[row], p[row], q[row], z[row], row_times_z(static_cast<int>(row), edition(state))};
        },
        [&] {
          const TwoSums sums = r_dot_z.total(team, edition(state));
          return UpdateDirection<V>::advance(state, {sums[0], sums[1]});
        },
        [&](Index row, const Inputs& in, double& own) {
          x[row] = in.x + state.alpha * in.p;
          const V direction = p[row] = in.z + state.beta * in.p;
          const V product = q[row] = in.a_z + state.beta * in.q;
          own += real(conj(widen(direction)) * widen(product));
        });
    p_dot_q.post_sum(team, edition(state), curvature);
  }

  RV_KERNEL V row_times_z(int row, std::uint32_t wanted) const {
    V sum{};
    int place = row;
    in_rounds<loads_in_flight<V>>(matrix.width, [&](auto steps) {
      Sums<LocalIndex, steps> columns;
      Sums<typename SharedWords<V>::Reading, steps> inputs;
      RV_UNROLL
      for (int k = 0; k < steps; ++k) columns[k] = matrix.columns[place + k * matrix.rows];
      keep_trying([&] {
        bool all_arrived = true;
        RV_UNROLL
        for (int k = 0; k < steps; ++k)
          all_arrived &= (inputs[k] = posted_z.read(columns[k], wanted)).has_arrived;
        return all_arrived;
      });
      RV_UNROLL
      for (int k = 0; k < steps; ++k, place += matrix.rows) sum += matrix.values[place] * inputs[k].value;
    });
    return sum;
  }
};

}  // namespace resolvent::detail::cg

namespace resolvent::detail {

namespace {

template <class V>
class ResidentCg final : public Recurrence<V, cg::State<V>> {
 public:
  using Kernel = cg::Resident<V>;

  ResidentCg(const System<V>& system, const Csr<V>& matrix, int width)
      : Recurrence<V, cg::State<V>>(system, {.work_vectors = 4, .own_launches = 1, .is_resident = true}, 2),
        matrix_(matrix),
        width_(width) {}

  Columns<V> right_hand_sides() const override { return q_; }
  Columns<V> solutions() const override { return x_; }
  std::string describe() const override { return "in one resident kernel"; }

 private:
  void start() override {
    cg::State<V> first;
    first.alpha = -1;
    this->begin_state(first);
    for (const Columns<V> vectors : {x_, p_, z_}) this->zero(vectors);
    words_.zero();
    for_each(this->backend(), rows_, cg::CopyEvenRows<V>{matrix_, even_rows()});
    launch(0);
  }

  void iterate(int /*index_in_period*/) override {
    constexpr int iterations_in_a_few_milliseconds = 1024;
    launch(this->goes_one_by_one() ? 1 : iterations_in_a_few_milliseconds);
  }

  void launch(int iterations) {
    const double entries_per_row = static_cast<double>(matrix_.entries) / rows_;
    const Timed timed(this->backend(), iterations > 0 ? "cg resident iteration" : "cg resident start",
                      this->cost(entries_per_row + 6, entries_per_row + 11));
    std::uint64_t* const sums = words_.data() + Index{SharedWords<V>::parts} * rows_;
    const auto [before, after] = this->next_states();
    launch_resident(
        this->backend(), teams_,
        Kernel{even_rows(),
               this->folded(),
               this->steering_norm(),
               x_.data,
               p_.data,
               q_.data,
               z_.data,
               {words_.data(), rows_},
               {sums, gpu_team_size},
               {sums + SharedWords<typename Kernel::TwoSums>::parts * gpu_team_size, gpu_team_size},
               before,
               after,
               this->outcomes(),
               iterations});
  }

  cg::EvenRows<V> even_rows() const { return {rows_, width_, columns_.data(), values_.data()}; }

  const Csr<V> matrix_;
  const int width_;
  const int rows_ = static_cast<int>(matrix_.rows);
  const int teams_ = static_cast<int>(ceil_div(rows_, gpu_team_size));
  const Buffer<LocalIndex> columns_{this->backend(), Index{width_} * rows_};
  const Buffer<V> values_{this->backend(), Index{width_} * rows_};
  const Buffer<std::uint64_t> words_{
      this->backend(),
      Index{SharedWords<V>::parts} * rows_ + Index{3} * SharedWords<double>::parts* gpu_team_size};
  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> p_ = this->work_vector(1);
  const Columns<V> q_ = this->work_vector(2);
  const Columns<V> z_ = this->work_vector(3);
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_cg_resident(const System<V>& system) {
  const auto* sparse = dynamic_cast<const SparseOperator<V>*>(&system.matrix);
  Backend& backend = system.matrix.backend();
  if (sparse == nullptr || system.options.format || system.is_captured_whole || system.columns > 1 ||
      system.is_unfolded())
    return nullptr;
  const Csr<V>& matrix = sparse->csr();
  constexpr Index widest = 32;  // A thread takes a whole row.
  if (sparse->longest_row() > widest ||
      !can_be_resident<cg::Resident<V>>(backend, ceil_div(matrix.rows, gpu_team_size)))
    return nullptr;
  return std::make_unique<ResidentCg<V>>(system, matrix, static_cast<int>(sparse->longest_row()));
}

#define RV_INSTANTIATE(V)                     \
  RV_METHOD(cg_resident, V)                   \
  RV_GPU_KERNEL(ForEach<cg::CopyEvenRows<V>>) \
  RV_GPU_RESIDENT_KERNEL(cg::Resident<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
