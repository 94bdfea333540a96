#include "batch/dense.hpp"

#include "batch/launch.hpp"
#include "batch/one_by_one.hpp"
#include "batch/refined_lu.hpp"
#include "batch/register_lu.hpp"
#include "batch/simd_lu.hpp"

namespace resolvent::detail::batch {

namespace {

double dense_operations(int rows) {
  constexpr double overhead = 200;
  return overhead + (rows / 3.0 + 10) * rows * rows;
}

template <class Kernel, class V>
bool try_shape(Attempts<V>& attempts, const std::string& name, bool is_cholesky) {
  constexpr Index bytes = Kernel::groups * Kernel::group_bytes;
  Backend& backend = attempts.backend();
  if (attempts.systems().rows > Kernel::rows || bytes > most_shared_bytes(backend)) return false;
  attempts.run(name + " in registers", [&](const Systems<V>& systems) {
    const auto teams = static_cast<int>(ceil_div(systems.count, Kernel::groups));
    launch_sized(backend, {teams, Kernel::max_threads, bytes},
                 Kernel{systems, is_cholesky, processors_of(backend) * Kernel::occupancy});
  });
  return true;
}

/// Takes the smallest shape that holds the systems, if there is one.
template <class V>
void try_registers(Attempts<V>& attempts, const std::string& name, bool is_cholesky) {
#define RV_TRY_SHAPE(Own, Rows, Lanes, Parts)                                              \
  if constexpr (std::is_same_v<Own, V>) {                                                  \
    if (try_shape<RegisterLu<V, Rows, Lanes, Parts>>(attempts, name, is_cholesky)) return; \
  }
  RV_FOR_EACH_SHAPE(RV_TRY_SHAPE)
#undef RV_TRY_SHAPE
}

template <class V>
void launch_simd(Backend& backend, const Systems<V>& systems, bool is_cholesky) {
  using Kernel = SimdLu<V>;
  const int n = systems.rows;
  TeamMemory memory(0, 0);
  Kernel kernel{.systems = systems,
                .is_cholesky = is_cholesky,
                .factors = memory.place<Pack<V>>(Kernel::padded(n) * Kernel::stride_for(n)),
                .rows = memory.place<typename Kernel::Row>(n)};
  const int teams =
      teams_for(backend, ceil_div(systems.count, Kernel::lanes), 1, Kernel::lanes * dense_operations(n));
  const SizedGrid grid = memory.allocate(backend, teams, 1);
  kernel.workspace = memory.workspace();
  launch_sized_on_host(backend, grid, kernel);
}

template <class V>
void launch_refined(Backend& backend, const Systems<V>& systems, bool is_cholesky) {
  using Kernel = RefinedLu<V>;
  const int n = BlockedLu<V>::padded(systems.rows);
  const int threads =
      std::clamp(static_cast<int>(std::bit_ceil<unsigned>(n)), warp_size, Kernel::max_threads);
  const int occupancy = Kernel::occupancy * Kernel::max_threads / threads;
  TeamMemory memory(Crew::shared_bytes(threads), shared_bytes_each(backend, occupancy));
  Kernel kernel{.systems = systems,
                .is_cholesky = is_cholesky,
                .moves = memory.place<typename BlockedLu<V>::Move>(n),
                .staged = memory.place<V>(BlockedLu<V>::panel * n),
                .vectors = memory.place<V>((Kernel::own_vectors + Kernel::width) * n),
                .reals = memory.place<double>(Kernel::real_vectors * n),
                .factors = memory.place<V>(Index{n} * n)};
  const SizedGrid grid =
      memory.allocate(backend, teams_for(backend, systems.count, occupancy, dense_operations(n)), threads);
  kernel.workspace = memory.workspace();
  launch_sized(backend, grid, kernel);
}

/// Beyond this a tile of systems leaves the cache, and LAPACK is faster.
constexpr int most_simd_rows = 224;

/// The whole device factors one large matrix sooner than a team does, and so wins if they are few.
bool suits_one_by_one(const Backend& backend, int rows, int count) {
  constexpr double entries_for_a_system = 5e4;
  if (!backend.is_accelerator()) return rows > most_simd_rows;
  return count < static_cast<double>(rows) * rows / entries_for_a_system - 1;
}

}  // namespace

template <class V>
void solve_dense(Attempts<V>& attempts, bool is_cholesky) {
  Backend& backend = attempts.backend();
  const int rows = attempts.systems().rows;
  const std::string name = is_cholesky ? "dense Cholesky" : "dense LU";
  if (backend.is_accelerator()) {
    try_registers(attempts, name, is_cholesky);
  } else if (rows <= most_simd_rows) {
    attempts.run(name + " in SIMD lanes",
                 [&](const Systems<V>& systems) { launch_simd(backend, systems, is_cholesky); });
  }
  if (!is_cholesky && suits_one_by_one(backend, rows, attempts.left())) solve_dense_one_by_one(attempts);
  attempts.run(name + " with refinement",
               [&](const Systems<V>& systems) { launch_refined(backend, systems, is_cholesky); });
}

#define RV_INSTANTIATE(V) template void solve_dense(Attempts<V>&, bool);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::batch
