#include <cctype>
#include <sstream>

#include "c_api/gathered_factors.hpp"
#include "c_api/handles.hpp"
#include "c_api/vectors.hpp"

struct resolvent_factors {
  resolvent::c_api::Shape shape;
  resolvent::c_api::OfAnyScalar<resolvent::c_api::GatheredFactors> factors;
};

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

/// Only the first rank factors, so another's own options would have no effect.
void require_same_text(const Ranks& ranks, std::string_view options) {
  std::vector<char> first(options.begin(), options.end());
  ranks.broadcast(first);
  if (!std::ranges::equal(first, options))
    throw InputError("the options differ from those of the first rank");
}

/// Calls use(factors, shape), and turns what it throws into a status.
template <class Use>
resolvent_status with_factors(const char* function, resolvent_factors* handle, Use use) try {
  const Shape& shape = required(handle, "factors")->shape;
  std::visit([&](auto& typed) { use(typed, shape); }, handle->factors);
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
                                          const char* options, resolvent_factors** factors) {
  return create(__func__, factors, [&] {
    const Shape& shape = required(matrix, "matrix")->shape;
    const resolvent::FactorOptions parsed = shape.owner.together([&] {
      required(factors, "factors");
      const resolvent::Preconditioner named = kind_of(kind);
      shape.owner.ranks->require_same("kind", kind);
      require_same_text(*shape.owner.ranks, text_or_empty(options));
      return factor_options_of(named, text_or_empty(options));
    });
    const auto make = [&]<class T>(const resolvent::SparseMatrix<T>& typed) {
      return new resolvent_factors{
          shape, GatheredFactors<T>(shape.owner, typed, matrix->changes, kind_of(kind), parsed)};
    };
    return std::visit(make, matrix->matrix);
  });
}

void resolvent_factors_destroy(resolvent_factors* factors) { delete factors; }

resolvent_status resolvent_factors_get_info(const resolvent_factors* factors, resolvent_info* info) try {
  *required(info, "info") = required(factors, "factors")->shape.info();
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_factors_factor(resolvent_factors* factors) {
  return with_factors(__func__, factors, [&](auto& typed, const Shape& /*shape*/) { typed.factor(); });
}

resolvent_status resolvent_factors_solve(resolvent_factors* factors, resolvent_form form, int64_t count,
                                         const void* b, void* x, resolvent_memory memory) {
  return with_factors(__func__, factors, [&]<class T>(GatheredFactors<T>& typed, const Shape& shape) {
    const resolvent::Form which = shape.agreed_form(form);
    Output<T> solutions(shape.owner, "x", x, shape.input_layout(which), count, memory);
    typed.solve(split_vectors<T>(shape.owner, "b", b, shape.output_layout(which), count, memory),
                solutions.vectors(), which);
    solutions.hand_over();
  });
}

resolvent_status resolvent_factors_get_summary(resolvent_factors* factors,
                                               resolvent_factor_summary* summary) {
  return with_factors(__func__, factors, [&](auto& typed, const Shape& shape) {
    shape.owner.together([&] { required(summary, "summary"); });
    const resolvent::FactorSummary found = typed.summary();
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
  return with_factors(__func__, factors, [&]<class T>(GatheredFactors<T>& typed, const Shape& shape) {
    shape.owner.together([&] {
      required(sign, "sign");
      required(logarithm, "logarithm");
    });
    const resolvent::LogDeterminant<T> found = typed.log_determinant();
    *static_cast<T*>(sign) = found.sign;
    *logarithm = found.logarithm;
  });
}
