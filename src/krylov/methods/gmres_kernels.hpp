#pragma once

// The kernels of one cycle of GMRES (Saad and Schultz) on A M⁻¹ y = b.
//
// The basis is orthogonalised in two sweeps an iteration, yet as well as by classical Gram-Schmidt done
// twice. The first sweep finds c = Vᴴw, and with it the newest column of the Gram matrix G = VᴴV. A second
// projection would then find Vᴴ(w − Vc) = (I − G)c, which needs no sweep: so h = c + (I − G)c. Basis vectors
// are stored as u = ν v, and never normalised in memory.

#include "krylov/step.hpp"

namespace resolvent::detail::gmres {

/// One right-hand side's small arrays, for a cycle of m iterations.
template <class V>
struct Arrays {
  using W = Wide<V>;
  static constexpr Index count(Index m) { return 2 * m * m + 6 * (m + 1); }

  RV_KERNEL Arrays(W* memory, Index m)
      : m_(m),
        triangle_(memory),
        gram_(memory + m * m),
        projections(memory + 2 * m * m),
        cosines(projections + m + 1),
        sines(cosines + m + 1),
        rotated_rhs(sines + m + 1),
        norms(rotated_rhs + m + 1),
        weights(reinterpret_cast<V*>(norms + m + 1)) {}

  /// Column j of the Hessenberg matrix; once rotated, of its triangular factor R.
  RV_KERNEL W* hessenberg(Index j) const { return triangle_ + j * m_; }
  /// Column j of G, above the diagonal.
  RV_KERNEL W* gram(Index j) const { return gram_ + j * m_; }
  RV_KERNEL double norm(Index i) const { return i == 0 ? 1 : real(norms[i]); }

 private:
  Index m_;
  W* triangle_;
  W* gram_;

 public:
  W* projections;
  W* cosines;
  W* sines;
  W* rotated_rhs;
  W* norms;    ///< ν
  V* weights;  ///< Of the stored vectors, in the next combination.
};

struct State : Progress {
  double product_norm = 0;  ///< ‖A M⁻¹ vⱼ‖
};

/// What all of the kernels share.
template <class V>
struct Cycle {
  int length;
  Index rows;
  Columns<V> first_vector;
  Wide<V>* scalars;
  State* states;
  Progress* outcomes;

  RV_KERNEL Arrays<V> arrays(int column) const {
    return {scalars + column * Arrays<V>::count(length), length};
  }
  RV_KERNEL Index spacing() const { return first_vector.stride * first_vector.count; }
  RV_KERNEL V* vector(int index, int column) const { return first_vector[column] + index * spacing(); }

  /// Σ weights[k] uₖ over the first `count` vectors, for one entry.
  RV_KERNEL V combine(const V* weights, int count, const V* entry) const {
    constexpr int in_flight = sizeof(V) > 8 ? 4 : 8;
    V sum{};
    for (int first = 0; first < count; first += in_flight) {
      Sums<V, in_flight> entries;
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k < count) entries[k] = entry[(first + k) * spacing()];
      }
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k < count) sum += weights[first + k] * entries[k];
      }
    }
    return sum;
  }
};

/// The first sweep: uᵢᴴw and uᵢᴴuⱼ for one group of basis vectors. w is in the place of uⱼ₊₁.
template <class V>
struct Project {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 2;
  static constexpr int group = is_complex<V> ? 8 : 16;
  using Sum = Sums<Wide<V>, 2 * group>;

  Cycle<V> cycle;
  int j;
  int first;
  Partials<Sum> partials;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (!cycle.states[team.column()].running()) return;
    const V* basis = cycle.vector(first, team.column());
    const V* newest = cycle.vector(j, team.column());
    const int count = j + 1 - first;
    partials.store(team, team.template reduce<Sum>(cycle.rows, [&](Index row, Sum& sum) {
      const Wide<V> u = widen(newest[row]);
      const Wide<V> w = widen(newest[row + cycle.spacing()]);
      Sums<V, group> entries;
      RV_UNROLL
      for (int k = 0; k < group; ++k) {
        if (k < count) entries[k] = basis[row + k * cycle.spacing()];
      }
      RV_UNROLL
      for (int k = 0; k < group; ++k) {
        if (k >= count) break;
        sum[2 * k] += conj(widen(entries[k])) * w;
        sum[2 * k + 1] += conj(widen(entries[k])) * u;
      }
    }));
  }
};

/// One team: h = c + (I − G)c, and the weights of uⱼ₊₁ = (w − νⱼ V h) / ‖w‖, whose norm is so at most 1.
template <class V>
struct FindWeights {
  static constexpr int occupancy = 1;
  static constexpr int group = Project<V>::group;
  using W = Wide<V>;

  Cycle<V> cycle;
  int j;
  Partials<Dots<V>> product_dots;
  Partials<typename Project<V>::Sum> first_group;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    State& state = cycle.states[team.column()];
    if (!state.running()) return;
    const Arrays<V> arrays = cycle.arrays(team.column());
    const double w_norm = std::sqrt(product_dots.total(team).square);
    finish_projections(team, arrays);

    const double scale = w_norm > 0 ? 1 / w_norm : 1;
    team.for_each(j + 1, [&](Index i) {
      W h = arrays.projections[i];
      for (Index k = 0; k < i; ++k) h -= conj(arrays.gram(i)[k]) * arrays.projections[k];
      for (Index k = i + 1; k <= j; ++k) h -= arrays.gram(k)[i] * arrays.projections[k];
      arrays.hessenberg(j)[i] = h;
      arrays.weights[i] = static_cast<V>(-h * (scale * arrays.norm(j) / arrays.norm(i)));
    });
    if (!team.leads()) return;
    arrays.weights[j + 1] = static_cast<RealOf<V>>(scale);
    state.product_norm = w_norm / arrays.norm(j);
  }

  template <class Team>
  RV_KERNEL void finish_projections(Team team, const Arrays<V>& arrays) const {
    auto partials = first_group;
    for (int first = 0; first <= j;
         first += group, partials.data += partials.count * cycle.first_vector.count) {
      const auto sums = partials.total(team);
      RV_UNROLL
      for (int k = 0; k < group; ++k) {
        if (!team.leads() || first + k > j) break;
        arrays.projections[first + k] = sums[2 * k];
        arrays.gram(j)[first + k] = sums[2 * k + 1];
      }
    }
    team.sync();
    team.for_each(j + 1, [&](Index i) {
      const double scale = 1 / (arrays.norm(i) * arrays.norm(j));
      arrays.projections[i] = arrays.projections[i] * scale;
      arrays.gram(j)[i] = arrays.gram(j)[i] * scale;
    });
    team.sync();
  }
};

/// The second sweep: uⱼ₊₁ in the place of w, with its norm, and M⁻¹uⱼ₊₁ if M is folded in.
template <class V>
struct Orthogonalise {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 4;

  Cycle<V> cycle;
  int j;
  Folded<V> m;
  Columns<V> preconditioned;
  Partials<double> partials;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (!cycle.states[column].running()) return;
    const V* weights = cycle.arrays(column).weights;
    const auto update = [&](Index row, double& square) {
      const V d = m.divisor({row, row});
      const V u = cycle.vector(j + 1, column)[row] =
          cycle.combine(weights, j + 2, cycle.vector(0, column) + row);
      m.store_solved(preconditioned[column] + row, d, u);
      square += abs_squared(widen(u));
    };
    partials.store(team, team.template reduce<double>(cycle.rows, update, Order::backward));
  }
};

/// One team: Givens rotations make column j triangular, and leave the residual's norm at the end of the rhs.
template <class V>
struct Rotate {
  static constexpr int occupancy = 1;
  using W = Wide<V>;

  Cycle<V> cycle;
  int j;
  Partials<double> square;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    State state = cycle.states[team.column()];
    if (!state.running()) return;
    const double norm = std::sqrt(square.total(team));
    if (!team.leads()) return;
    rotate(state, cycle.arrays(team.column()), norm);
    // If nothing but rounding is left of w, the basis cannot grow.
    state.stop_if(j + 1 == cycle.length || norm <= epsilon<V>, Stop::cycle_ended);
    cycle.states[team.column()] = state;
    if (!state.running()) cycle.outcomes[team.column()] = state;
  }

  RV_KERNEL void rotate(State& state, const Arrays<V>& arrays, double norm) const {
    W* h = arrays.hessenberg(j);
    W diagonal = h[0];
    for (int i = 0; i < j; ++i) {
      const W below = h[i + 1];
      const double cosine = real(arrays.cosines[i]);
      const W sine = arrays.sines[i];
      h[i] = cosine * diagonal + sine * below;
      diagonal = cosine * below - conj(sine) * diagonal;
    }

    const double below = norm * state.product_norm;
    const double size = modulus(diagonal);
    const double radius = std::hypot(size, below);
    state.require_divisor(radius);
    state.stop_if(radius <= epsilon<V> * state.product_norm,
                  Stop::breakdown);  // A is singular on this basis.
    if (!state.running()) return;

    const W phase = size > 0 ? diagonal / size : W{1};
    const W sine = phase * (below / radius);
    const W rhs = j == 0 ? W{1} : arrays.rotated_rhs[j];
    h[j] = phase * radius;
    arrays.cosines[j] = size / radius;
    arrays.sines[j] = sine;
    arrays.norms[j + 1] = norm;
    arrays.rotated_rhs[j] = size / radius * rhs;
    arrays.rotated_rhs[j + 1] = -conj(sine) * rhs;
    ++state.iterations;
    state.template test<V>(modulus(sine) * modulus(rhs));
  }
};

/// One team, after the stop: solves R c = rhs, for the weights of y = V c.
template <class V>
struct BackSubstitute {
  static constexpr int occupancy = 1;
  Cycle<V> cycle;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const Arrays<V> arrays = cycle.arrays(team.column());
    for (Index j = cycle.states[team.column()].iterations - 1; j >= 0; --j) {
      const Wide<V> c = arrays.rotated_rhs[j] / arrays.hessenberg(j)[j];
      team.for_each(j, [&](Index i) { arrays.rotated_rhs[i] -= c * arrays.hessenberg(j)[i]; });
      if (team.leads()) arrays.weights[j] = static_cast<V>(c / arrays.norm(j));
      team.sync();
    }
  }
};

/// y = V c, or Z c, in the last basis vector's place.
template <class V>
struct FormSolution {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 4;
  Cycle<V> cycle;
  int first;  ///< The work vector at which V or Z begins.

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    const auto count = static_cast<int>(cycle.states[column].iterations);
    const V* weights = cycle.arrays(column).weights;
    V* y = cycle.vector(cycle.length, column);
    team.for_each(cycle.rows, [&](Index row) {
      y[row] = cycle.combine(weights, count, cycle.vector(first, column) + row);
    });
  }
};

}  // namespace resolvent::detail::gmres
