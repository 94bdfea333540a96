#pragma once

// An iterative solve wholly inside one kernel, by a team for each system: the scaling, ILU(0), the choice of
// the method, the iteration, its restarts from the true residual, and the check.
//
// A matrix with strictly dominant rows bounds its own inverse (Varah, Linear Algebra Appl. 11(1), 1975). For
// any other the probe is one more solve, which a singular matrix does not let converge.

#include "backend/grid.hpp"
#include "batch/krylov_methods.hpp"

namespace resolvent::detail::batch {

struct KrylovSettings {
  Method method;  ///< With `preonly`, each system gets CG if it may be definite, and else BiCGStab.
  Preconditioner preconditioner;
  int max_iterations;
  bool uses_guess;
  bool is_last_resort;  ///< If not, a doubtful system is given up.
  bool needs_dominance;
};

template <class V>
struct Krylov {
  using R = RealOf<V>;
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int max_threads = is_complex<V> ? 512 : 1024;
  static constexpr int occupancy = 1;

  Systems<V> systems;
  RowsView rows;
  ScheduleView ilu;  ///< With no levels, unless it is used.
  KrylovSettings settings;
  Workspace workspace;
  Placed p, r, v, t, y, z, work, matrix, factors, x, probe_rhs, row_scales, column_scales, norms, probe;

  RV_KERNEL void operator()(const SizedTeam& team) const {
    Crew::in_team(team, 0, [&](Crew& crew, int) {
      for (Index item = team.index; item < systems.count; item += team.count) {
        Solve solve{*this, team, crew, systems.system(item), systems.rows};
        const Ending ending = solve.run();
        if (crew.leads())
          systems.record(solve.system, ending, solve.uses_cg ? Method::cg : Method::bcgs,
                         settings.preconditioner);
      }
    });
  }

 private:
  /// Beyond this Varah's bound asks for a smaller residual than a probe would.
  static constexpr double largest_useful_bound = 256;

  struct Survey {
    Largest norm;
    Largest bound;      ///< On ‖A⁻¹W‖.
    Largest asymmetry;  ///< Zero if the matrix is Hermitian, with a positive diagonal.

    RV_KERNEL void operator+=(const Survey& other) {
      norm += other.norm;
      bound += other.bound;
      asymmetry += other.asymmetry;
    }
  };

  struct Solve {
    const Krylov& kernel;
    const SizedTeam& team;
    Crew& crew;
    int system;
    int n;
    bool uses_cg = false;

    template <class Item = V>
    RV_KERNEL Item* at(Placed place) const {
      return kernel.workspace.template at<Item>(team, place);
    }
    RV_KERNEL SparseSystem<V, V*, R*> own() const {
      return {kernel.rows,
              n,
              kernel.systems.matrix(system),
              at(kernel.x),
              at(kernel.r),
              at<R>(kernel.norms),
              at<R>(kernel.probe)};
    }
    RV_KERNEL KrylovMethods<V> methods() const {
      return {crew,
              kernel.rows,
              n,
              at(kernel.matrix),
              {kernel.ilu, {at<Pair<V>>(kernel.factors), 0}},
              at(kernel.y),
              at(kernel.r),
              at(kernel.p),
              at(kernel.v),
              at(kernel.t),
              at(kernel.z),
              at(kernel.work)};
    }

    RV_KERNEL Ending run() {
      const KrylovSettings& settings = kernel.settings;
      const Systems<V>& systems = kernel.systems;
      const Survey survey = survey_rows();
      uses_cg =
          settings.method == Method::cg || (settings.method != Method::bcgs && survey.asymmetry.key == 0);
      const bool is_dominant = survey.bound.value() <= largest_useful_bound;
      if (!survey.norm.is_finite()) return give_up(StopReason::not_finite);
      if (settings.needs_dominance && !is_dominant) return give_up(StopReason::too_slow);
      if (!set_up()) return give_up(StopReason::preconditioner_failed);

      const auto bound = static_cast<R>(is_dominant ? survey.bound.value() / systems.tolerances.spread : 0);
      crew.each(0, n, [&](int i) { own().probe[i] = bound; });
      Ending ending = Ending::none();
      RV_ROLLED
      for (int column = is_dominant ? 0 : -1; column < systems.columns; ++column) {
        const bool is_probe = column < 0;
        if (is_probe)
          crew.each(0, n, [&](int i) { at(kernel.probe_rhs)[i] = V(random_entry(i) * own().norms[i]); });
        const Ending found = solve(
            is_probe ? Column<const V>{at(kernel.probe_rhs), 1, false} : systems.rhs(system, column), column);
        if (!is_probe) {
          ending += found;
          crew.each(0, n, [&](int i) { systems.solution(system, column).set(i, own().x[i]); });
        } else if (found.reason == StopReason::converged) {
          crew.each(0, n, [&](int i) { own().probe[i] = size_of(own().x[i]); });
        } else if (settings.is_last_resort) {
          ending = {found.reason, 0, 0, 1};
        } else {
          return give_up(found.reason);
        }
      }
      return ending;
    }

    RV_KERNEL Ending give_up(StopReason reason) const {
      const Systems<V>& systems = kernel.systems;
      if (kernel.settings.is_last_resort)
        crew.each(0, n * systems.columns, [&](int i) { systems.x[systems.start(system, 0) + i] = V{}; });
      return Ending::failure(reason);
    }

    /// Leaves the rows' norms, and their diagonal entries in the row scales.
    RV_KERNEL Survey survey_rows() const {
      const RowsView& rows = kernel.rows;
      const V* values = own().values;
      const bool chooses = kernel.settings.method == Method::preonly;
      return crew.total<Survey>(0, n, [&](int i, Survey& survey) {
        V diagonal{};
        double others = 0;
        bool is_hermitian = true;
        rows.along(i, [&](int place) {
          const V entry = values[rows.sources[place]];
          if (rows.columns[place] == i) {
            diagonal = entry;
          } else {
            others += modulus(entry);
          }
          if (!chooses || !is_hermitian) return;
          const V mirror = rows.mirrors[place] == no_source ? V{} : values[rows.mirrors[place]];
          is_hermitian = size_of(entry - conj(mirror)) <= rounding_level * epsilon<V> * size_of(entry);
        });
        const double norm = others + modulus(diagonal);
        own().norms[i] = static_cast<R>(norm);
        at(kernel.row_scales)[i] = diagonal == V{} ? V(static_cast<R>(norm > 0 ? norm : 1)) : diagonal;
        survey.norm.add(norm);
        survey.bound.add(norm > 2 * others ? norm / (norm - 2 * others)
                                           : std::numeric_limits<double>::infinity());
        survey.asymmetry.add(is_hermitian && real(diagonal) > 0 ? 0 : 1);
      });
    }

    /// B is D⁻¹A, or for CG |D|^−½ A |D|^−½. Returns false if ILU(0) meets a bad pivot.
    RV_KERNEL bool set_up() const {
      const RowsView& rows = kernel.rows;
      V* row_scales = at(kernel.row_scales);
      R* column_scales = at<R>(kernel.column_scales);
      const bool scales = kernel.settings.preconditioner != Preconditioner::none;
      crew.each(0, n, [&](int i) {
        const V diagonal = scales ? row_scales[i] : V(1);
        const R root = uses_cg ? quick_reciprocal(std::sqrt(modulus(diagonal))) : 1;
        column_scales[i] = root;
        row_scales[i] = !uses_cg ? inverse_of(diagonal) : V(real(diagonal) < 0 ? -root : root);
      });
      crew.sync();
      const KrylovMethods<V> inner = methods();
      const V* values = own().values;
      crew.each(0, n, [&](int i) {
        rows.along(i, [&](int place) {
          inner.matrix[place] =
              row_scales[i] * values[rows.sources[place]] * column_scales[rows.columns[place]];
        });
      });
      if (!inner.has_ilu()) return true;
      crew.sync();
      inner.ilu.factor(crew, inner.matrix);
      return crew
          .total<Largest>(0, n,
                          [&](int k, Largest& largest) { largest.add(size_of(inner.ilu.inverse_pivot(k))); })
          .is_finite();
    }

    /// Leaves the solution in x. Column −1 is the probe.
    RV_KERNEL Ending solve(const Column<const V>& b, int column) {
      constexpr double probe_residual = sizeof(R) == 8 ? 1e-4 : 1e-2;
      constexpr double least_reduction = 0.1;
      constexpr int most_local_corrections = 100;
      const Tolerances& tolerances = kernel.systems.tolerances;
      const Largest size = largest_entry(crew, n, b);
      start(size, column);
      if (!size.is_finite()) return Ending::failure(StopReason::not_finite);
      typename KrylovMethods<V>::Goal goal{0, kernel.settings.max_iterations, 0};
      StopReason last = StopReason::converged;
      int local_corrections = 0;
      RV_ROLLED
      for (double before = std::numeric_limits<double>::infinity();;) {
        const Measures<V> found = own().measure(crew, b, size.unit());
        const Judgement judgement = judge(found, size.unit(), tolerances);
        const double after = found.weighted_residual.value();
        const double shortfall = column < 0 ? after * tolerances.spread / probe_residual
                                            : greater(judgement.componentwise, judgement.error_shortfall());
        if (shortfall <= 1) return Ending::of(StopReason::converged, goal.iterations, judgement);
        if (goal.iterations >= goal.limit)
          return Ending::of(StopReason::iteration_limit, goal.iterations, judgement);
        // The norms are met, but hide equations with small terms. Their residuals are corrected alone.
        const bool is_local = kernel.settings.is_last_resort && column >= 0 &&
                              greater(judgement.normwise, judgement.error_shortfall()) <= 1;
        if (uses_cg && last != StopReason::converged) {
          if (kernel.settings.method == Method::cg) return Ending::of(last, goal.iterations, judgement);
          uses_cg = false;
        } else if (is_local ? ++local_corrections > most_local_corrections : !(after < before / 2)) {
          return Ending::of(last == StopReason::converged ? StopReason::stagnated : last, goal.iterations,
                            judgement);
        }
        before = is_local ? std::numeric_limits<double>::infinity() : after;
        if (is_local) drop_met_equations(b, judgement);
        const double deepest = greater(column < 0 ? 0 : judgement.tolerance / 2, 4 * epsilon<V>);
        goal.reduction = lesser(greater(deepest, shortfall > 1 ? 0.25 / shortfall : 0), least_reduction);
        last = correct(goal);
      }
    }

    /// Sets the residual to zero where it is well within what the equation's own terms allow.
    RV_KERNEL void drop_met_equations(const Column<const V>& b, const Judgement& judgement) const {
      const RowsView& rows = kernel.rows;
      const auto equations = own();
      const double allowed =
          greater<double>(judgement.relative_residual <= judgement.tolerance ? judgement.tolerance : 0,
                          rounding_level / 2 * epsilon<V>);
      crew.each(0, n, [&](int i) {
        double terms = size_of(widen(b[i]));
        rows.along(i, [&](int place) {
          terms += size_of(widen(equations.values[rows.sources[place]])) *
                   size_of(widen(equations.x[rows.columns[place]]));
        });
        if (size_of(equations.residual[i]) <= allowed * terms) equations.residual[i] = V{};
      });
      crew.sync();
    }

    RV_KERNEL void start(Largest rhs, int column) const {
      const bool has_guess = kernel.settings.uses_guess && column >= 0 && rhs.key > 0 && rhs.is_finite();
      const Column<V> guess = kernel.systems.solution(system, greater(column, 0));
      const auto size = crew.total<Largest>(0, n, [&](int i, Largest& largest) {
        largest.add(size_of(own().x[i] = has_guess ? guess[i] : V{}));
      });
      if (!size.is_finite()) crew.each(0, n, [&](int i) { own().x[i] = V{}; });
    }

    /// Adds to x the solution for its residual, unless that is not finite.
    RV_KERNEL StopReason correct(typename KrylovMethods<V>::Goal& goal) const {
      const KrylovMethods<V> inner = methods();
      const auto scaled = [&](int i) { return widen(at(kernel.row_scales)[i]) * widen(inner.r[i]); };
      const double unit =
          crew.total<Largest>(0, n, [&](int i, Largest& largest) { largest.add(size_of(scaled(i))); }).unit();
      crew.each(0, n, [&](int i) { inner.r[i] = V(unit * scaled(i)); });
      const StopReason reason = uses_cg ? inner.cg(goal, at<R>(kernel.column_scales)) : inner.bicgstab(goal);
      const auto size = crew.total<Largest>(0, n, [&](int i, Largest& largest) {
        inner.y[i] = own().x[i] + V(at<R>(kernel.column_scales)[i] / unit * widen(inner.y[i]));
        largest.add(size_of(inner.y[i]));
      });
      if (!size.is_finite()) return StopReason::diverged;
      crew.each(0, n, [&](int i) { own().x[i] = inner.y[i]; });
      return reason;
    }
  };
};

}  // namespace resolvent::detail::batch
