#pragma once

#include <array>

#include "options/option_tree.hpp"

namespace resolvent::detail {

enum class SplitType { additive, multiplicative, symmetric_multiplicative, schur };
enum class SchurFactors { diag, lower, upper, full };
/// What the Schur complement's preconditioner is built from.
enum class SchurMatrix { a11, selfp, user, self, full };

std::string_view to_string(SplitType type);
std::string_view to_string(SchurFactors factors);
std::string_view to_string(SchurMatrix matrix);

/// What the options of `fieldsplit` name. The rest is chosen from the matrix.
struct SplitOptions {
  /// Throws InputError if they contradict each other.
  explicit SplitOptions(const SolverOptions& options);

  /// Any option of the Schur complement implies `schur`.
  std::optional<SplitType> type;
  bool names_type = false;
  std::optional<SchurFactors> factors;
  std::optional<SchurMatrix> schur_matrix;
  std::optional<double> schur_scale;
  std::optional<Index> block_size;
  bool detects_saddle_point = false;
  /// For each field, the components or the user's fields that it joins.
  std::vector<std::vector<std::string>> groups;
};

extern const std::array<Option, 10> split_option_list;

/// The solver under a prefix, with this preconditioner unless its options name or imply one.
Branch branch_with_default(const SolverOptions& parent, const std::string& prefix, Demands demands,
                           Preconditioner by_default);

inline std::string prefix_of_field(std::string_view name) { return "fieldsplit_" + std::string(name) + "_"; }

}  // namespace resolvent::detail
