#pragma once

#include "factor/direct/scaling.hpp"

namespace resolvent::detail::host {

/// A scaled matrix, whose scales and order of rows also serve new values while they leave those about as well
/// balanced. That takes no matching, and no memory.
template <class S>
class KeptScaling {
 public:
  const ScaledMatrix<S>& matrix() const { return matrix_; }

  void keep(PatternView pattern, ScaledMatrix<S> matrix);
  /// False if the values need a scaling of their own. The matrix is then void until the next keep().
  bool follow(PatternView pattern, std::span<const S> values);

 private:
  /// The exponents of the largest entries in a row and in a column of the scaled matrix, and of their
  /// diagonal entry.
  struct Profile {
    int row;
    int column;
    int diagonal;
  };

  bool load(PatternView pattern, std::span<const S> values);
  void find_profiles(PatternView pattern, std::vector<Profile>& profiles) const;

  ScaledMatrix<S> matrix_;
  bool is_kept_ = false;
  std::vector<Profile> first_;
  std::vector<Profile> latest_;
};

}  // namespace resolvent::detail::host
