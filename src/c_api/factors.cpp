#include <cctype>
#include <sstream>

#include "c_api/handles.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

Preconditioner kind_of(resolvent_factor_kind kind) {
  if (kind == RESOLVENT_LU) return Preconditioner::lu;
  if (kind == RESOLVENT_CHOLESKY) return Preconditioner::cholesky;
  if (kind == RESOLVENT_LDLT) return Preconditioner::ldlt;
  refuse_constant("kind", kind, "resolvent_factor_kind");
}

/// Factors have no solver around them, so a solver's options would have no effect.
FactorOptions factor_options_of(Preconditioner kind, const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const bool is_name =
        word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
    if (is_name && !word.starts_with("-pc_factor_"))
      throw InputError(fmt::format("factors take only the options -pc_factor_*, not {}", word));
  }
  return parse_options(fmt::format("-pc_type {} {}", to_string(kind), text)).factor;
}

/// Calls use(factors), and turns what it throws into a status.
template <class Use>
resolvent_status with_factors(const char* function, resolvent_factors* handle, Use use) try {
  std::visit(use, required(handle, "factors")->factors);
  return RESOLVENT_SUCCESS;
} catch (const FactorisationError& error) {
  return fail(RESOLVENT_BAD_PIVOT, function, error.what());
} catch (...) {
  return fail_with_exception(function);
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_factors_create(const resolvent_matrix* matrix, resolvent_factor_kind kind,
                                          const char* options, resolvent_factors** factors) try {
  *required(factors, "factors") = nullptr;
  const resolvent::FactorOptions parsed = factor_options_of(kind_of(kind), options != nullptr ? options : "");
  const auto create = [&]<class T>(const resolvent::SparseMatrix<T>& typed) {
    return new resolvent_factors{resolvent::SparseFactorisation<T>(typed, kind_of(kind), parsed),
                                 typed.context(), typed.rows()};
  };
  *factors = std::visit(create, required(matrix, "matrix")->matrix);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

void resolvent_factors_destroy(resolvent_factors* factors) { delete factors; }

resolvent_status resolvent_factors_factor(resolvent_factors* factors) {
  return with_factors(__func__, factors, [&](auto& typed) {
    typed.factor();
    factors->context.wait();
  });
}

resolvent_status resolvent_factors_solve(resolvent_factors* factors, resolvent_form form, int64_t count,
                                         const void* b, void* x, resolvent_memory memory) {
  return with_factors(__func__, factors, [&]<class T>(resolvent::SparseFactorisation<T>& typed) {
    const resolvent::Memory where = memory_of(memory, factors->context);
    const auto wrap = [&](const char* name, const void* data) {
      return users_vectors<T>(factors->context, name, data, factors->rows, checked_count(count), where);
    };
    auto solutions = wrap("x", x);
    typed.solve(wrap("b", b), solutions, form_of(form));
    if (where == resolvent::Memory::host) hand_over(solutions, x);
    factors->context.wait();
  });
}

resolvent_status resolvent_factors_get_summary(resolvent_factors* factors,
                                               resolvent_factor_summary* summary) {
  return with_factors(__func__, factors, [&](auto& typed) {
    required(summary, "summary");
    const resolvent::FactorSummary found = typed.summary().value();
    const resolvent::Inertia inertia = found.inertia.value_or(resolvent::Inertia{-1, -1});
    *summary = {.entries = found.entries,
                .operations = found.operations,
                .analysis_seconds = found.analysis_seconds,
                .factor_seconds = found.factor_seconds,
                .positive = inertia.positive,
                .negative = inertia.negative};
  });
}

resolvent_status resolvent_factors_log_determinant(resolvent_factors* factors, void* sign,
                                                   double* logarithm) {
  return with_factors(__func__, factors, [&]<class T>(resolvent::SparseFactorisation<T>& typed) {
    required(sign, "sign");
    required(logarithm, "logarithm");
    const resolvent::LogDeterminant<T> found = typed.log_determinant();
    *static_cast<T*>(sign) = found.sign;
    *logarithm = found.logarithm;
  });
}
