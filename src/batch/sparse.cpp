#include "batch/sparse.hpp"

#include <fmt/core.h>

#include "batch/copy_kernels.hpp"
#include "batch/dense.hpp"
#include "batch/krylov.hpp"
#include "batch/launch.hpp"
#include "batch/one_by_one.hpp"
#include "batch/sparse_lu.hpp"

namespace resolvent::detail::batch {

namespace {

/// The power of two that is nearest to the wish, within the bounds.
int threads_near(Index wish, int most) {
  return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<Index>(wish + wish / 2, warp_size, most)));
}

template <class V>
void launch_krylov(Backend& backend, const Systems<V>& systems, OrientedPattern& pattern,
                   const KrylovSettings& settings) {
  using Kernel = Krylov<V>;
  using R = RealOf<V>;
  constexpr int rows_for_a_thread = 2;
  const int n = systems.rows;
  const Schedule* ilu = settings.preconditioner == Preconditioner::ilu ? &pattern.incomplete() : nullptr;
  const int threads = threads_near(n / rows_for_a_thread, Kernel::max_threads);
  const int occupancy = Kernel::max_threads / threads;
  TeamMemory memory(Crew::shared_bytes(threads), shared_bytes_each(backend, occupancy));
  // What an iteration reads most often comes first.
  Kernel kernel{.systems = systems,
                .rows = pattern.rows(),
                .ilu = ilu != nullptr ? ilu->view() : ScheduleView{},
                .settings = settings,
                .p = memory.place<V>(n),
                .r = memory.place<V>(n),
                .v = memory.place<V>(n),
                .t = memory.place<V>(n),
                .y = memory.place<V>(n),
                .z = memory.place<V>(ilu != nullptr ? n : 0),
                .work = memory.place<V>(ilu != nullptr ? n : 0),
                .matrix = memory.place<V>(pattern.places()),
                .factors = memory.place<Pair<V>>(ilu != nullptr ? ilu->positions() : 0),
                .x = memory.place<V>(n, false),
                .probe_rhs = memory.place<V>(n, false),
                .row_scales = memory.place<V>(n, false),
                .column_scales = memory.place<R>(n, false),
                .norms = memory.place<R>(n, false),
                .probe = memory.place<R>(n, false)};
  constexpr double typical_products = 100;
  const int teams =
      teams_for(backend, systems.count, occupancy, typical_products * static_cast<double>(systems.entries));
  const SizedGrid grid = memory.allocate(backend, teams, threads);
  kernel.workspace = memory.workspace();
  launch_sized(backend, grid, kernel);
}

template <class V>
void launch_sparse_lu(Backend& backend, const Systems<V>& systems, const OrientedPattern& pattern,
                      const Schedule& schedule) {
  using Kernel = SparseLu<V>;
  using R = RealOf<V>;
  constexpr int widest_shift = 3;
  constexpr int fewest_threads = 128;
  const int processors = processors_of(backend);
  // Systems are interleaved only while that leaves more than one team for each multiprocessor.
  int shift = 0;
  while (backend.is_accelerator() && shift < widest_shift && systems.count >> shift >= 3 * processors)
    ++shift;
  const Index tiles = ceil_div(systems.count, 1 << shift);
  const Index to_fill_the_device =
      std::max<Index>(Index{processors} * Kernel::max_threads / tiles, fewest_threads);
  const int threads =
      threads_near(std::min(to_fill_the_device, schedule.positions() << shift), Kernel::max_threads);
  const Index n = Index{systems.rows} << shift;
  const int occupancy = Kernel::max_threads / threads;
  // The cache serves better than shared memory, which would hold too few systems to hide a level's latency.
  TeamMemory memory(Crew::shared_bytes(threads, shift), 0);
  Kernel kernel{.systems = systems,
                .rows = pattern.rows(),
                .schedule = schedule.view(),
                .shift = shift,
                .factors = memory.place<Pair<V>>(schedule.positions() << shift),
                .pairs = memory.place<Pair<V>>(n),
                .x = memory.place<V>(n),
                .residual = memory.place<V>(n),
                .norms = memory.place<R>(n),
                .probe = memory.place<R>(n)};
  const auto operations = static_cast<double>(4 * schedule.terms() + 10 * schedule.positions());
  const SizedGrid grid = memory.allocate(backend, teams_for(backend, tiles, occupancy, operations), threads);
  kernel.workspace = memory.workspace();
  launch_sized(backend, grid, kernel);
}

template <class V>
class SparseEscalation {
 public:
  SparseEscalation(Attempts<V>& attempts, BatchPattern& pattern, bool transposes, const Settings& settings)
      : attempts_(attempts),
        backend_(attempts.backend()),
        distinct_(pattern.distinct()),
        pattern_(pattern.oriented(transposes)),
        transposes_(transposes),
        settings_(settings),
        rows_(attempts.systems().rows) {}

  void run() {
    if (settings_.names_iteration()) return iterate_as_named();
    const double terms = pattern_.elimination().terms;
    if (is_nearly_dense(terms)) return solve_as_dense();
    if (!settings_.names_factors()) iterate_if_cheaper(terms);
    if (pattern_.has_diagonal() && terms <= most_terms && attempts_.left() > 0)
      factor("sparse LU with diagonal pivots", pattern_.complete());
    if (terms <= most_terms) factor_with_other_pivots();
    if (rows_ <= most_dense_rows()) return solve_as_dense();
    solve_sparse_one_by_one(attempts_, distinct_, transposes_);
  }

 private:
  /// Up to this size a system that needs its own pivots is solved as a dense one.
  int most_dense_rows() const { return backend_.is_accelerator() ? 512 : 192; }

  /// A dense kernel takes a term in a fraction of the time, and chooses its own pivots.
  bool is_nearly_dense(double terms) const {
    constexpr int most_rows = 128;
    constexpr double speed_up = 4;
    return rows_ <= most_rows && speed_up * terms >= std::pow(rows_, 3) / 6;
  }

  void iterate(const KrylovSettings& krylov) {
    const auto method = krylov.method == Method::preonly ? "cg or bcgs" : to_string(krylov.method);
    attempts_.run(fmt::format("{} with {}", method, to_string(krylov.preconditioner)),
                  [&](const Systems<V>& systems) { launch_krylov(backend_, systems, pattern_, krylov); });
  }

  void iterate_as_named() {
    KrylovSettings krylov{.method = settings_.method.value_or(Method::preonly),
                          .preconditioner = settings_.preconditioner.value_or(Preconditioner::jacobi),
                          .max_iterations = settings_.max_iterations,
                          .uses_guess = settings_.uses_guess,
                          .is_last_resort = true};
    iterate(krylov);
    krylov.preconditioner = Preconditioner::ilu;
    if (!settings_.preconditioner && attempts_.left() > 0 && pattern_.suits_ilu()) iterate(krylov);
  }

  /// An iteration gets about the time that the factors would take. Where that is short, only a system with
  /// dominant rows has a chance, since any other must also solve for its probe.
  void iterate_if_cheaper(double terms) {
    const double terms_for_an_entry_of_an_iteration = backend_.is_accelerator() ? 0.45 : 1.5;
    constexpr double fewest_iterations = 40;
    constexpr double fewest_without_dominance = 500;
    const double iterations =
        terms / (terms_for_an_entry_of_an_iteration * static_cast<double>(attempts_.systems().entries));
    if (!(iterations >= fewest_iterations) || !pattern_.has_diagonal()) return;
    KrylovSettings krylov{
        .method = Method::preonly,
        .preconditioner = Preconditioner::jacobi,
        .max_iterations = static_cast<int>(std::min<double>(iterations, settings_.max_iterations)),
        .uses_guess = settings_.uses_guess,
        .needs_dominance = iterations < fewest_without_dominance};
    constexpr int iterations_before_a_single_solve = 1000;
    if (terms > most_terms)
      krylov.max_iterations = std::min(krylov.max_iterations, iterations_before_a_single_solve);
    iterate(krylov);
    krylov.preconditioner = Preconditioner::ilu;
    if (terms > most_terms && attempts_.left() > 0 && pattern_.suits_ilu()) iterate(krylov);
  }

  void factor(const std::string& name, const Schedule& schedule) {
    attempts_.run(
        name, [&](const Systems<V>& systems) { launch_sparse_lu(backend_, systems, pattern_, schedule); });
  }

  /// Systems that fail are often alike, so the pivots that suit one of them are tried on all.
  void factor_with_other_pivots() {
    constexpr int most_misses = 3;
    constexpr int fewest_large_systems = 4;
    constexpr int fewest_small_systems = 64;
    constexpr int least_share = 8;  // A round is a miss unless it solves an eighth.
    const int fewest = rows_ <= most_dense_rows() ? fewest_small_systems : fewest_large_systems;
    for (int misses = 0; misses < most_misses && attempts_.left() >= fewest;) {
      const int before = attempts_.left();
      const int example = attempts_.unsolved()[Index{before} * misses / most_misses];
      if (std::optional<PivotOrder> order = pivots_of(attempts_, example, distinct_, transposes_)) {
        if (const Schedule* schedule = pattern_.with_pivots(std::move(*order)))
          factor("sparse LU with the pivots of one system", *schedule);
      }
      if (before - attempts_.left() <= before / least_share) ++misses;
    }
  }

  void solve_as_dense() {
    constexpr Index most_bytes = Index{1} << 28;
    if (attempts_.left() == 0) return;
    const std::vector<int> unsolved = attempts_.unsolved();
    attempts_.set_unsolved(unsolved);
    const Systems<V>& all = attempts_.systems();
    const Index entries = Index{rows_} * rows_;
    const Index chunk = std::min<Index>(most_bytes / (entries * Index{sizeof(V)}), all.count);
    const Buffer<V> dense(backend_, chunk * entries);
    const Buffer<int> slots(backend_, Index{unsolved.back()} + 1);
    slots.zero();
    std::vector<int> failures;
    for (Index first = 0; first < all.count; first += chunk) {
      Systems<V> some = all;
      some.listed += first;
      some.count = static_cast<int>(std::min(chunk, all.count - first));
      dense.zero();
      for_each(backend_, Index{some.count} * rows_,
               ExpandRows<V>{some, pattern_.rows(), dense.data(), slots.data()});
      some.values = dense.data();
      some.entries = entries;
      some.slots = slots.data();
      some.by_rows = false;
      Attempts<V> own = attempts_.beside(some);
      solve_dense(own, false);
      for (const int system : own.unsolved()) failures.push_back(system);
    }
    attempts_.set_unsolved(failures);
  }

  Attempts<V>& attempts_;
  Backend& backend_;
  const host::Pattern& distinct_;
  OrientedPattern& pattern_;
  bool transposes_;
  const Settings& settings_;
  int rows_;
};

}  // namespace

template <class V>
void solve_sparse(Attempts<V>& attempts, BatchPattern& pattern, bool transposes, const Settings& settings) {
  SparseEscalation<V>(attempts, pattern, transposes, settings).run();
}

#define RV_INSTANTIATE(V) template void solve_sparse(Attempts<V>&, BatchPattern&, bool, const Settings&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::batch
