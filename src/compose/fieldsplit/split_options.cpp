#include "compose/fieldsplit/split_options.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

constexpr Option type_option{"-pc_fieldsplit_type", "additive|multiplicative|symmetric_multiplicative|schur",
                             "how the fields are combined (schur for a saddle point, else multiplicative)"};
constexpr Option factors_option{"-pc_fieldsplit_schur_fact_type", "diag|lower|upper|full",
                                "which block factors are applied (diag for minres; else full, or chosen if "
                                "-pc_fieldsplit_type is not named)"};
constexpr Option schur_matrix_option{
    "-pc_fieldsplit_schur_precondition", "a11|selfp|user|self|full",
    "what the Schur complement's preconditioner is built from; selfp is A11 "
    "- A10 inv(diag(A00)) A01, and full takes a solve for each column (chosen)"};
constexpr Option scale_option{"-pc_fieldsplit_schur_scale", "NUMBER",
                              "with diag, the factor on the Schur complement's inverse (-1; for minres, the "
                              "sign that makes it positive)"};
constexpr Option block_size_option{"-pc_fieldsplit_block_size", "COUNT",
                                   "each of a node's COUNT unknowns is a field (-mat_block_size)"};
constexpr Option detection_option{
    "-pc_fieldsplit_detect_saddle_point", "",
    "field 1 is the constraints, and field 0 the rest (if no fields are given)"};
constexpr std::array group_options{Option{"-pc_fieldsplit_0_fields", "A,B,...",
                                          "field 0 joins these components of a node, or these listed fields"},
                                   Option{"-pc_fieldsplit_1_fields", "A,B,...", "the same for field 1"},
                                   Option{"-pc_fieldsplit_2_fields", "A,B,...", "the same for field 2"},
                                   Option{"-pc_fieldsplit_3_fields", "A,B,...", "the same for field 3"}};

template <class Enum>
std::optional<Enum> chosen(const Option& option, const SolverOptions& options) {
  return option.is_given(options) ? std::optional(static_cast<Enum>(option.in(options).choice()))
                                  : std::nullopt;
}

std::string_view name_of_choice(const Option& option, auto choice) {
  return split(option.values, '|').at(static_cast<std::size_t>(choice));
}

std::vector<std::vector<std::string>> groups_of(const SolverOptions& options) {
  std::vector<std::vector<std::string>> groups;
  for (std::size_t k = 0; k < group_options.size(); ++k) {
    const Option& option = group_options.at(k);
    if (!option.is_given(options)) continue;
    if (groups.size() < k)
      throw InputError(fmt::format("{} needs {}", option.name, group_options.at(groups.size()).name));
    const std::vector<std::string_view> members = split(option.in(options).value, ',');
    groups.emplace_back(members.begin(), members.end());
  }
  return groups;
}

}  // namespace

std::string_view to_string(SplitType type) { return name_of_choice(type_option, type); }
std::string_view to_string(SchurFactors factors) { return name_of_choice(factors_option, factors); }
std::string_view to_string(SchurMatrix matrix) { return name_of_choice(schur_matrix_option, matrix); }

constexpr std::array<Option, 10> split_option_list{
    type_option,      factors_option,   schur_matrix_option, scale_option,     block_size_option,
    detection_option, group_options[0], group_options[1],    group_options[2], group_options[3]};

SplitOptions::SplitOptions(const SolverOptions& options)
    : type(chosen<SplitType>(type_option, options)),
      names_type(type.has_value()),
      factors(chosen<SchurFactors>(factors_option, options)),
      schur_matrix(chosen<SchurMatrix>(schur_matrix_option, options)),
      detects_saddle_point(detection_option.is_given(options)),
      groups(groups_of(options)) {
  const auto refuse_idle = [](const Option& idle, std::string_view why) {
    throw InputError(fmt::format("{} would have no effect {}", idle.name, why));
  };
  for (const Option& option : {factors_option, schur_matrix_option, scale_option}) {
    if (!option.is_given(options)) continue;
    type = type.value_or(SplitType::schur);
    if (type != SplitType::schur)
      refuse_idle(option, fmt::format("with {} {}", type_option.name, to_string(*type)));
  }
  if (scale_option.is_given(options)) {
    schur_scale = scale_option.in(options).number();
    if (*schur_scale == 0 || !std::isfinite(*schur_scale))
      refuse_range(scale_option.name, *schur_scale, "finite and not 0");
    if (factors != SchurFactors::diag)
      refuse_idle(scale_option, fmt::format("without {} diag", factors_option.name));
  }
  if (block_size_option.is_given(options)) {
    constexpr Index most_components = 64;
    block_size = block_size_option.in(options).count();
    require_between(block_size_option.name, static_cast<double>(*block_size), 2, most_components);
  }
  for (const Option& option : {block_size_option, group_options[0]}) {
    if (detects_saddle_point && option.is_given(options))
      refuse_idle(option, fmt::format("with {}", detection_option.name));
  }
}

Branch branch_with_default(const SolverOptions& parent, const std::string& prefix, Demands demands,
                           Preconditioner by_default) {
  SolverOptions own = child_of(parent, prefix);
  if (!implied_preconditioner(own)) own.preconditioner = by_default;
  return solver_branch(prefix, std::move(own), demands);
}

}  // namespace resolvent::detail
