#pragma once

// The last word on a dense system, and the solver for sizes that registers cannot hold. A team factors it,
// refines each solution, and estimates the error from A⁻¹(|r| + εt) with random signs (Arioli, Demmel and
// Duff, SIAM J. Matrix Anal. Appl. 10(2), 1989). If that fails, it tries once more with rows whose scales
// do not depend on the units of the unknowns.

#include "backend/grid.hpp"
#include "batch/blocked_lu.hpp"
#include "batch/systems.hpp"

namespace resolvent::detail::batch {

template <class V>
struct RefinedLu {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int max_threads = 256;
  static constexpr int occupancy = 2;
  static constexpr int width = BlockedLu<V>::width;
  /// The work vectors of V beside those of a solve, and those of doubles.
  static constexpr int own_vectors = 2;
  static constexpr int real_vectors = 4;

  Systems<V> systems;
  bool is_cholesky;
  Workspace workspace;
  Placed moves;
  Placed staged;
  Placed vectors;
  Placed reals;
  Placed factors;

  RV_KERNEL void operator()(const SizedTeam& team) const {
    const int padded = BlockedLu<V>::padded(systems.rows);
    V* own = workspace.at<V>(team, vectors);
    auto* real = workspace.at<double>(team, reals);
    Crew::in_team(team, 0, [&](Crew& crew, int) {
      for (Index item = team.index; item < systems.count; item += team.count) {
        const int system = systems.system(item);
        const Ending ending = Solve{.systems = systems,
                                    .crew = crew,
                                    .system = system,
                                    .n = systems.rows,
                                    .is_cholesky = is_cholesky,
                                    .a = systems.matrix(system),
                                    .lu = {workspace.at<V>(team, factors), workspace.at<V>(team, staged),
                                           workspace.at<typename BlockedLu<V>::Move>(team, moves), padded},
                                    .solved = own + own_vectors * padded,
                                    .x = own,
                                    .residual = own + padded,
                                    .norms = real,
                                    .scales = real + padded,
                                    .weights = real + 2 * padded,
                                    .sizes = real + 3 * padded}
                                  .run();
        if (crew.leads())
          systems.record(system, ending, Method::preonly,
                         is_cholesky ? Preconditioner::cholesky : Preconditioner::lu);
        crew.sync();
      }
    });
  }

 private:
  /// An equation whose terms are all zero but for rounding passes only the normwise test.
  enum class Grade { untried, no_answer, failed, normwise, componentwise };

  struct Result {
    Ending ending;
    Grade grade;
  };

  struct Solve {
    const Systems<V>& systems;
    Crew& crew;
    int system;
    int n;
    bool is_cholesky;
    const V* a;
    BlockedLu<V> lu;
    V* solved;
    V* x;
    V* residual;
    double* norms;
    double* scales;   ///< Of the rows in the factors.
    double* weights;  ///< Of the rows in a random right-hand side.
    double* sizes;    ///< Of the unknowns.

    RV_KERNEL V entry(int i, int j) const { return a[systems.by_rows ? i * n + j : j * n + i]; }

    /// `finish(i, sum)` for each row, where `add(sum, entry, j)` adds to the sum.
    template <class Sum, class Add, class Finish>
    RV_KERNEL void each_row(Add add, Finish finish) const {
      const int lanes = systems.by_rows ? lesser(crew.most_lanes(), 8) : 1;
      const auto share = [&](int i, int lane) {
        Sum sum{};
        RV_UNROLL_BY_4
        for (int j = lane; j < n; j += lanes) add(sum, widen(entry(i, j)), j);
        return sum;
      };
      crew.sync();
      crew.each_sum(0, n, lanes, share, finish);
    }

    RV_KERNEL Ending run() {
      Largest largest;
      each_row<double>([](double& sum, Wide<V> value, int) { sum += size_of(value); },
                       [&](int i, double norm) {
                         largest.add(norms[i] = norm);
                         scales[i] = is_cholesky ? 1 : power_of_two(-exponent_of(norm));
                       });
      crew.each(0, n * systems.columns, [&](int i) {
        const Index place = systems.start(system, 0) + i;
        largest.add(size_of(widen(systems.b[place])));
        systems.x[place] = V{};
      });
      if (!crew.total(largest).is_finite()) return Ending::failure(StopReason::not_finite);

      Result best{Ending::none(), Grade::untried};
      RV_ROLLED
      for (int attempt = 0; attempt < (is_cholesky ? 1 : 2) && best.grade != Grade::componentwise;
           ++attempt) {
        if (attempt > 0) scale_geometrically();
        const Result result = try_scales(best.grade);
        if (result.grade > best.grade) best = result;
      }
      return best.ending;
    }

    /// A thread takes a panel's width of a row at a time, so that its loads overlap.
    RV_KERNEL void load() const {
      constexpr int panel = BlockedLu<V>::panel;
      crew.each(0, lu.n * (lu.n / panel), [&](int task) {
        const int i = task % lu.n;
        const int left = task / lu.n * panel;
        V entries[panel];
        RV_UNROLL
        for (int k = 0; k < panel; ++k) entries[k] = entry(lesser(i, n - 1), lesser(left + k, n - 1));
        RV_UNROLL
        for (int j = left; j < left + panel; ++j)
          lu.column(j)[i] = i < n && j < n ? V(scales[i] * widen(entries[j - left])) : V(i == j ? 1 : 0);
      });
      crew.sync();
    }

    /// Writes each solution that is better than the grade so far.
    RV_KERNEL Result try_scales(Grade so_far) {
      crew.sync();
      load();
      const StopReason bad_pivot = is_cholesky ? StopReason::indefinite_matrix : StopReason::singular;
      if (!lu.factor(crew, n, is_cholesky)) return {Ending::failure(bad_pivot), Grade::no_answer};
      const bool is_singular = !seems_regular();
      Result worst{Ending::none(), Grade::componentwise};
      RV_ROLLED
      for (int column = 0; column < systems.columns; ++column) {
        Result result = refine(column);
        if (is_singular) {
          result.ending.reason = StopReason::singular;
          result.ending.error = 1;
          result.grade = lesser(result.grade, Grade::failed);
        }
        if (result.grade > so_far && result.grade > Grade::no_answer)
          crew.each(0, n, [&](int i) { systems.solution(system, column).set(i, x[i]); });
        worst.ending += result.ending;
        worst.grade = lesser(worst.grade, result.grade);
      }
      return worst;
    }

    /// Solves for the residual, and for the weights with three draws of random signs.
    RV_KERNEL void solve(int first_draw) const {
      crew.sync();
      crew.each(0, lu.n, [&](int i) {
        solved[i] = i < n ? V(scales[i] * widen(residual[i])) : V{};
        for (int v = 1; v < width; ++v)
          solved[v * lu.n + i] =
              V(i < n ? static_cast<RealOf<V>>(scales[i] * weights[i] * random_entry(i, first_draw + v)) : 0);
      });
      lu.solve(crew, solved);
    }

    RV_KERNEL double largest_solved(int i) const {
      double largest = 0;
      for (int v = 0; v < width; ++v) largest = greater<double>(size_of(solved[v * lu.n + i]), largest);
      return largest;
    }

    /// The power method on |A||A⁻¹| seeks the units in which the matrix is best conditioned.
    RV_KERNEL bool seems_regular() const {
      constexpr int rounds = 4;
      crew.each(0, n, [&](int i) {
        weights[i] = norms[i];
        residual[i] = V{};
      });
      RV_ROLLED
      for (int round = 0; round < rounds; ++round) {
        solve(round * width);
        crew.each(0, n, [&](int i) { sizes[i] = largest_solved(i); });
        Largest growth;
        each_row<double>([&](double& sum, Wide<V> value, int j) { sum += size_of(value) * sizes[j]; },
                         [&](int i, double terms) {
                           growth.add(terms / weights[i]);
                           weights[i] = greater(terms, weights[i]);
                         });
        const double condition = crew.total(growth).value();
        if (epsilon<V> * condition <= singular_from) return true;
        // The weights shrink together, so that they stay in range.
        crew.each(0, n, [&](int i) { weights[i] /= std::sqrt(condition); });
      }
      return false;
    }

    RV_KERNEL Result refine(int column) const {
      constexpr int most_solves = 8;
      constexpr double safety = 4;  // The largest of three draws can be below their deviation.
      const Column<const V> b = systems.rhs(system, column);
      const double unit = crew.total<Largest>(0, n,
                                              [&](int i, Largest& largest) {
                                                x[i] = V{};
                                                weights[i] = 0;
                                                largest.add(size_of(residual[i] = b[i]));
                                              })
                              .unit();
      Measures<V> found;
      int solves = 0;
      RV_ROLLED
      for (bool is_done = false;; ++solves) {
        solve(0);
        if (is_done) break;
        crew.each(0, n, [&](int i) { x[i] += solved[i]; });
        const double before = solves == 0 ? 2 : found.backward_error.value();
        found = measure(b, unit);
        const double after = found.backward_error.value();
        is_done = !(after > 4 * epsilon<V> && after <= before / 2) || solves + 1 == most_solves;
      }
      if (!found.solution.is_finite() || !found.weighted_residual.is_finite())
        return {Ending::failure(StopReason::not_finite), Grade::no_answer};

      const double change =
          crew.total<Largest>(0, n, [&](int i, Largest& largest) { largest.add(largest_solved(i)); }).value();
      Judgement judgement = judge(found, unit, systems.tolerances);
      judgement.error =
          change == 0 ? judgement.error : greater(safety * change / found.solution.value(), epsilon<V>);
      const bool is_small = judgement.componentwise <= 1 || judgement.normwise <= 1;
      if (is_small && judgement.error <= judgement.allowed_error) {
        return {Ending::of(StopReason::converged, solves, judgement),
                judgement.componentwise <= 1 ? Grade::componentwise : Grade::normwise};
      }
      // Cholesky is stable, so a large residual means that the matrix is not Hermitian.
      const StopReason reason =
          is_cholesky && !is_small ? StopReason::indefinite_matrix : StopReason::stagnated;
      return {Ending::of(reason, solves, judgement), Grade::failed};
    }

    /// Leaves r in the residual, and |r| + εt in the weights.
    RV_KERNEL Measures<V> measure(const Column<const V>& b, double unit) const {
      using Sums = RowSums<Wide<V>>;
      Measures<V> measures;
      each_row<Sums>([&](Sums& sums, Wide<V> value, int j) { sums.add(value, widen(x[j]), 0); },
                     [&](int i, Sums sums) {
                       sums.add_rhs(widen(b[i]));
                       residual[i] = V(sums.residual);
                       weights[i] = size_of(sums.residual) + epsilon<V> / 2 * sums.terms;
                       measures.add_row(sums, b[i], norms[i], unit);
                       measures.add_unknown(x[i], 0);
                     });
      return crew.total(measures);
    }

    /// Brings the exponents of the nonzero entries near zero, in the sense of least squares (Curtis and Reid,
    /// J. Inst. Math. Appl. 10(1), 1972). The rows' shifts end in the weights.
    RV_KERNEL void scale_geometrically() const {
      constexpr int sweeps = 16;
      crew.each(0, n, [&](int j) { sizes[j] = 0; });
      RV_ROLLED
      for (int sweep = 0; sweep <= 2 * sweeps; ++sweep) {
        const bool of_rows = sweep % 2 == 0;
        crew.sync();
        crew.each(0, n, [&](int own) {
          double sum = 0;
          int count = 0;
          RV_ROLLED
          for (int other = 0; other < n; ++other) {
            const double size = size_of(widen(of_rows ? entry(own, other) : entry(other, own)));
            if (size == 0) continue;
            sum += exponent_of(size) - (of_rows ? sizes : weights)[other];
            ++count;
          }
          (of_rows ? weights : sizes)[own] = count > 0 ? sum / count : 0;
        });
      }
      crew.each(0, n, [&](int i) { scales[i] = power_of_two(-static_cast<int>(weights[i])); });
    }

    static constexpr int exponent_bias = 1023;
    static constexpr int key_fraction_bits = 20;

    RV_KERNEL static int exponent_of(double size) {
      return (key_of(size) >> key_fraction_bits) - exponent_bias;
    }
    RV_KERNEL static double power_of_two(int exponent) {
      return Largest{lesser(greater(exponent + exponent_bias, 1), 2 * exponent_bias) << key_fraction_bits}
          .value();
    }
  };
};

}  // namespace resolvent::detail::batch
