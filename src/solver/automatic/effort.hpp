#pragma once

#include "factor/direct/forecast.hpp"
#include "options/types.hpp"
#include "solver/automatic/candidate.hpp"

namespace resolvent::detail {

/// No costlier factorisation is chosen on the CPU. It takes minutes.
inline constexpr double most_factor_flops = 4e12;
/// Of a sparse matrix that is made on the host, such as AᴴA or incomplete factors.
inline constexpr double most_sparse_entries = 1e8;

/// Weighs work by its counts, so that no choice depends on the clock or the ranks. The unit is roughly a
/// nanosecond.
class Effort {
 public:
  Effort(Index rows, Index entries, bool on_accelerator)
      : rows_(static_cast<double>(rows)),
        size_(static_cast<double>(rows + entries)),
        on_accelerator_(on_accelerator) {}

  /// Of CG with Jacobi.
  double plain_iteration() const { return on_accelerator_ ? 6000 + size_ / 190 : 1000 + size_; }

  double iteration(const Candidate& candidate) const {
    constexpr double products_for_a_basis = 2;
    const MethodType& method = type_of(candidate.method);
    const double preconditioner = type_of(candidate.preconditioner).properties.cost;
    return (method.products * (1 + preconditioner) + (method.keeps_basis ? products_for_a_basis : 0)) *
           plain_iteration();
  }

  /// Its set-up, and a solve that goes well.
  double multigrid(bool is_definite) const {
    const double solve = is_definite ? 100 : 300;
    return on_accelerator_ ? 2.5e6 + (200 + solve) * plain_iteration() : (100 + solve) * plain_iteration();
  }

  /// With the symbolic step. The host is counted for one thread. An accelerator's costs are fitted to the
  /// table of direct solves in docs/performance.md.
  double ordering() const {
    const double on_host = 1e6 + 300 * size_;
    return on_accelerator_ ? std::min(on_host, 1.5e7 + 80 * rows_ + 2 * size_) : on_host;
  }
  double factors(const Forecast& forecast) const {
    return on_accelerator_ ? 3e6 + forecast.entries / 7 + forecast.flops / 25'000
                           : 20 * forecast.entries + forecast.flops / 20;
  }

  /// No larger factors are chosen. At these limits they take gigabytes on the CPU, and tens on an
  /// accelerator.
  bool allows(const Forecast& forecast) const {
    return on_accelerator_ ? forecast.entries <= 5e9 && forecast.flops <= 4e14
                           : forecast.entries <= 3e8 && forecast.flops <= most_factor_flops;
  }

  /// The same device's, for a matrix of another size.
  Effort of_matrix(Index rows, Index entries) const { return {rows, entries, on_accelerator_}; }

  /// What may be spent on factors before any long iteration is tried.
  double small_change() const { return 2e8 + 2000 * plain_iteration(); }

 private:
  double rows_;
  double size_;
  bool on_accelerator_;
};

}  // namespace resolvent::detail
