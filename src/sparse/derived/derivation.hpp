#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "resolvent/detail/window.hpp"

namespace resolvent::detail {

/// How a DerivedMatrix gets its values, and whether they are out of date. The matrix's storage owns it, so it
/// lasts as long as any solver made from the matrix. In a distributed context both updates are collective.
class Derivation {
 public:
  /// The values of some matrices' blocks, and the derivations of those matrices that have one.
  struct Sources {
    std::vector<Window> values;
    std::vector<std::shared_ptr<Derivation>> derivations;
  };

  /// The result holds what `compute` would write now. That must not own the result's storage.
  Derivation(Context context, Sources operands, std::vector<Window> result, std::function<void()> compute);

  /// Computes the values again, after those of any derived operand that is out of date.
  void refresh();
  /// The same, if an operand has changed. Throws InputError if that would undo a change in place.
  void follow_operands();

  /// Frees the operands. The values are then the matrix's own.
  void detach() noexcept;

 private:
  struct Versions {
    Index operands;
    Index result;
  };

  /// Each ancestor is visited once, after its own.
  void update_ancestors(std::vector<const Derivation*>& visited);
  void update_if_stale();
  void compute();
  Versions versions() const;

  Context context_;
  Sources operands_;
  std::vector<Window> result_;
  std::function<void()> compute_;  // Empty once detached.
  Versions computed_;              // As the last computation left them.
};

}  // namespace resolvent::detail
