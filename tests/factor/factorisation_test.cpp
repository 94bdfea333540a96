#include <gmock/gmock.h>

#include <bit>

#include "reference.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;
using ::testing::ThrowsMessage;

constexpr std::array forms{Form::plain, Form::transposed, Form::adjoint, Form::conjugated};

template <class T>
class Factors : public ::testing::Test {};
TYPED_TEST_SUITE(Factors, Scalars);

/// Random values, with one more entry at the end of each row, which makes its diagonal dominant.
template <class T>
HostMatrix<T> unsorted_matrix(const HostPattern& pattern) {
  const auto values = random_values<T>(pattern.entries(), 3);
  HostMatrix<T> a{{pattern.cols}};
  for (Index row = 0; row < pattern.rows(); ++row) {
    const Index begin = pattern.offsets[row];
    const Index end = pattern.offsets[row + 1];
    a.columns.insert(a.columns.end(), pattern.columns.begin() + begin, pattern.columns.begin() + end);
    a.values.insert(a.values.end(), values.begin() + begin, values.begin() + end);
    a.columns.push_back(static_cast<LocalIndex>(row));
    a.values.push_back(scalar<T>(2 + static_cast<double>(end - begin), 1));
    a.offsets.push_back(a.entries());
  }
  return a;
}

template <class T>
std::vector<T> solved(SparseFactorisation<T>& factors, const Context& context, const std::vector<T>& b,
                      Form form = Form::plain) {
  Vector<T> x = poisoned<T>(context, std::ssize(b));
  factors.solve(Vector<T>(context, b), x, form);
  return x.to_host();
}

template <class T>
void expect_factors(const Context& context, const HostMatrix<T>& a, Preconditioner kind,
                    const FactorOptions& options, const NaiveIlu& expected,
                    long double precision = roundoff<T>) {
  SparseFactorisation<T> factors(a.on(context), kind, options);
  EXPECT_EQ(factors.entries(), expected.entries());
  EXPECT_EQ(factors.shift(), 0);
  const auto b = random_values<T>(a.rows(), 1);
  for (const Form form : forms) {
    EXPECT_LE(expected.misfit(form, exact(solved(factors, context, b, form)), exact(b)), 50 * precision)
        << "form " << static_cast<int>(form);
  }
}

TYPED_TEST(Factors, TrianglesMultiplyToWhatASolveInverts) {
  using T = TypeParam;
  const auto check = [](const Context& context, const HostMatrix<T>& a, Preconditioner kind) {
    SparseFactorisation<T> factors(a.on(context), kind, {.ordering = Ordering::rcm});
    const TriangularFactors<T> found = factors.triangles();
    EXPECT_EQ(found.lower.entries() + found.upper.entries(), factors.entries() + a.rows());
    EXPECT_THAT(found.lower.diagonal().to_host(), ::testing::Each(T{1}));

    const auto b = random_values<T>(a.rows(), 1);
    const auto x = solved(factors, context, b);
    std::vector<T> ordered(x.size());
    for (Index j = 0; j < a.rows(); ++j) ordered[found.column_positions[j]] = x[j];
    Vector<T> product(context, ordered);
    Vector<T> between = poisoned<T>(context, a.rows());
    found.upper.multiply(product, between);
    found.lower.multiply(between, product);
    const auto actual = product.to_host();
    for (Index i = 0; i < a.rows(); ++i)
      EXPECT_LE(std::abs(actual[found.row_positions[i]] - b[i]), 200 * roundoff<T>);
  };
  const HostMatrix<T> dominant = unsorted_matrix<T>(stencil(6, 5));
  HostMatrix<T> needs_pivots = dominant;
  for (LocalIndex& column : needs_pivots.columns) column = (column + 7) % 30;
  for (const Context& context : contexts()) {
    check(context, dominant, Preconditioner::ilu);
    check(context, needs_pivots, Preconditioner::lu);
  }
}

const std::vector<NamedPattern>& square_patterns() {
  static const std::vector<NamedPattern> all{
      {"1 × 1", stencil(1, 1)},
      {"diagonal", scattered(70, 70, 0, 0, 1)},
      {"stencil", stencil(37, 20)},
      {"blocks", blocked(stencil(9, 8), 5, 5)},
      {"scattered", scattered(500, 500, 0, 12, 500)},
      {"uneven rows", scattered(200, 200, 0, 70, 60)},
      {"long rows", with_row_of_length(with_row_of_length(stencil(25, 25), 3, 625), 600, 625)}};
  return all;
}

TYPED_TEST(Factors, IluMatchesNaiveCodeInEveryFormatAndOrder) {
  for (const NamedPattern& named : square_patterns()) {
    SCOPED_TRACE(named.name);
    const auto a = unsorted_matrix<TypeParam>(named.pattern);
    for (const Order& order : {natural_order(a.rows()), shuffled_order(a.rows())}) {
      const NaiveIlu expected(a, exact(a.values), order, 0);
      on_every_device([&](const Context& context) {
        for (const SparseFormat format :
             {SparseFormat::automatic, SparseFormat::csr, SparseFormat::ell, SparseFormat::sell}) {
          SCOPED_TRACE(static_cast<int>(format));
          expect_factors(context, a, Preconditioner::ilu, {.order = order, .format = format}, expected);
        }
      });
    }
  }
}

TYPED_TEST(Factors, LevelsOfFillMatchNaiveCode) {
  for (const Preconditioner kind : {Preconditioner::ilu, Preconditioner::icc}) {
    const auto a = dominant_matrix<TypeParam>(
        stencil(19, 13), kind == Preconditioner::icc ? Symmetry::hermitian : Symmetry::none);
    for (const int levels : {0, 1, 3}) {
      const NaiveIlu expected(a, exact(a.values), natural_order(a.rows()), levels);
      on_every_device([&](const Context& context) {
        expect_factors(context, a, kind, {.levels = levels, .ordering = Ordering::natural}, expected);
      });
    }
  }
}

// Two colours do for the first pattern, and the second takes the general path.
TYPED_TEST(Factors, MulticolourIsGreedyAndTheDefaultOnAGpu) {
  for (const HostPattern& pattern : {stencil(36, 31), blocked(stencil(14, 11), 3, 3)}) {
    const auto a = dominant_matrix<TypeParam>(pattern, Symmetry::hermitian);
    const NaiveIlu coloured(a, exact(a.values), greedy_colour_order(a), 0);
    on_every_device([&](const Context& context) {
      if (context.device() == Device::cpu) {
        expect_factors(context, a, Preconditioner::icc, {.ordering = Ordering::multicolor}, coloured);
        expect_factors(context, a, Preconditioner::icc, {}, {a, exact(a.values), natural_order(a.rows()), 0});
      } else {
        expect_factors(context, a, Preconditioner::icc, {}, coloured, roundoff<float>);
        expect_factors(context, a, Preconditioner::icc, {.precision = Precision::full}, coloured);
      }
    });
  }
}

TYPED_TEST(Factors, CompleteOnesSolveEveryFormInEveryOrdering) {
  using T = TypeParam;
  const auto definite = dominant_matrix<T>(stencil(12, 9), Symmetry::hermitian);
  const auto general = dominant_matrix<T>(stencil(12, 9), Symmetry::none);
  auto needs_pivots = general;  // Its columns are rotated, which leaves most of the diagonal empty.
  for (LocalIndex& column : needs_pivots.columns) column = (column + 5) % 108;
  std::vector<std::optional<Ordering>> orderings{
      {}, Ordering::natural, Ordering::rcm, Ordering::amd, Ordering::nd, Ordering::multicolor};

  const auto b = random_values<T>(108, 1);
  const auto check = [&](const HostMatrix<T>& a, Preconditioner kind, FactorOptions options) {
    on_every_device([&](const Context& context) {
      for (const auto& ordering : orderings) {
        options.ordering = ordering;
        SparseFactorisation<T> factors(a.on(context), kind, options);
        for (const Form form : forms) {
          const std::vector<T> x = solved(factors, context, b, form);
          std::vector<Exact> residual = exact(b);
          a.for_each_entry([&](Index row, Index k) {
            const Exact value = exact(a.values[k]);
            const bool swaps = form == Form::transposed || form == Form::adjoint;
            residual[swaps ? a.columns[k] : row] -=
                (form == Form::adjoint || form == Form::conjugated ? std::conj(value) : value) *
                exact(x[swaps ? row : a.columns[k]]);
          });
          for (const Exact entry : residual)
            ASSERT_LE(std::abs(entry), 1000 * roundoff<T>) << to_string(kind);
        }
      }
    });
  };
  check(needs_pivots, Preconditioner::lu, {});
  check(definite, Preconditioner::cholesky, {});
  check(general, Preconditioner::ilu, {.drop_tolerance = 0});
  check(needs_pivots, Preconditioner::ilu, {.drop_tolerance = 0});
  check(general, Preconditioner::ilu, {.levels = 108});
}

TYPED_TEST(Factors, ManyRightHandSidesAreEachSolvedAsIfAlone) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = unsorted_matrix<T>(scattered(150, 150, 1, 6, 30)).on(context);
    DenseMatrix<T> b(context, 150, 37, 153);
    b.set_random(1);
    for (const Preconditioner kind : {Preconditioner::ilu, Preconditioner::lu}) {
      SparseFactorisation<T> factors(a, kind);
      for (const Form form : {Form::plain, Form::adjoint}) {
        DenseMatrix<T> x(context, 150, 37, 151);
        x.set(not_a_number<T>());
        factors.solve(b, x, form);
        for (const int j : {0, 15, 16, 36}) {
          EXPECT_TRUE(x.column(j).to_host() == solved(factors, context, b.column(j).to_host(), form)) << j;
        }
      }
    }
  });
}

TEST(Factors, FollowNewValuesWithNoNewAnalysisAndNoGrowthInMemory) {
  on_every_device([](const Context& context) {
    for (const Preconditioner kind :
         {Preconditioner::ilu, Preconditioner::icc, Preconditioner::lu, Preconditioner::cholesky}) {
      SCOPED_TRACE(to_string(kind));
      auto host = dominant_matrix<double>(stencil(15, 15), Symmetry::hermitian);
      auto a = host.on(context);
      const auto b = random_values<double>(225, 1);
      SparseFactorisation<double> factors(a, kind);
      solved(factors, context, b, Form::transposed);
      const Index bytes = context.counters().bytes_in_use;

      a.values().host_modify()[0] = host.values[0] *= 3;
      context.start_log();
      const std::vector<double> x = solved(factors, context, b, Form::transposed);
      EXPECT_THAT(to_string(context.stop_log()),
                  AllOf(HasSubstr("factor numeric"), Not(HasSubstr("factor levels"))));
      EXPECT_EQ(context.counters().bytes_in_use, bytes);
      SparseFactorisation<double> afresh(host.on(context), kind);
      EXPECT_EQ(x, solved(afresh, context, b, Form::transposed));
    }
  });
}

TEST(Factors, AChainAsLongAsTheMatrixDoesNotHang) {
  on_every_device([](const Context& context) {
    // On a GPU, far more rows than its warps can hold at once.
    const auto a =
        dominant_matrix<double>(stencil(1, context.device() == Device::gpu ? 300'000 : 3000), Symmetry::none);
    const auto b = random_values<double>(a.rows(), 1);
    SparseFactorisation<double> factors(a.on(context), Preconditioner::ilu, {.ordering = Ordering::natural});
    EXPECT_LE(a.relative_residual(b, solved(factors, context, b)), 1e-14);
  });
}

TEST(Factors, ADenseConstraintDoesNotFillLu) {
  constexpr int n = 1500;
  auto a = with_random_values<double>(with_row_of_length(stencil(1, n), n - 1, n));
  a.for_each_entry([&](Index row, Index k) {
    a.values[k] = row == n - 1 ? 1 : a.columns[k] == row ? 2 : -1;
  });
  const Context context = Context::cpu();
  SparseFactorisation<double> factors(a.on(context), Preconditioner::lu);
  EXPECT_LT(factors.entries(), 10 * n);
  const auto b = random_values<double>(n, 1);
  EXPECT_LE(a.relative_residual(b, solved(factors, context, b)), 1e-9);
}

TEST(Factors, LargeLevelsMatchNaiveCode) {
  const auto a = dominant_matrix<double>(stencil(400, 300), Symmetry::none);
  const NaiveIlu natural(a, exact(a.values), natural_order(a.rows()), 0);
  const NaiveIlu coloured(a, exact(a.values), greedy_colour_order(a), 0);
  on_every_device([&](const Context& context) {
    if (context.device() == Device::simulated) return;  // It takes the same paths with small ones.
    expect_factors(context, a, Preconditioner::ilu, {.ordering = Ordering::natural}, natural);
    expect_factors(context, a, Preconditioner::ilu, {.ordering = Ordering::multicolor}, coloured,
                   roundoff<float>);
  });
}

TEST(Factors, ANanThatLooksPendingIsNotWaitedFor) {
  on_every_device([](const Context& context) {
    SparseFactorisation<double> factors(dominant_matrix<double>(stencil(1, 99), Symmetry::none).on(context),
                                        Preconditioner::ilu, {.ordering = Ordering::natural});
    const std::vector b(99, std::bit_cast<double>(std::int64_t{-1}));
    EXPECT_THAT(solved(factors, context, b), ::testing::Each(::testing::IsNan()));
  });
}

TYPED_TEST(Factors, ABadPivotIsReportedWithItsRowOrShifted) {
  using T = TypeParam;
  using Cause = FactorisationError::Cause;
  const auto fails = [](Cause cause, Index row) {
    return Throws<FactorisationError>(
        AllOf(Property(&FactorisationError::cause, cause), Property(&FactorisationError::column, row),
              Property(&FactorisationError::what, HasSubstr(std::to_string(row)))));
  };
  on_every_device([&](const Context& context) {
    const auto factors = [&](const HostMatrix<T>& a, Preconditioner kind, std::optional<Shift> shift) {
      return SparseFactorisation<T>(a.on(context), kind, {.shift = shift, .ordering = Ordering::natural});
    };
    const auto missing = small_matrix<T>({{2, 0, 0}, {0, 0, 3}, {0, 1, 2}});
    const auto cancels = small_matrix<T>({{4, 0, 0}, {0, 3, 1}, {0, 1, 1.0 / 3}});
    const auto indefinite = small_matrix<T>({{1, 0, 2}, {0, 1, 0}, {2, 0, 1}});
    auto not_finite = indefinite;
    not_finite.values[3] = not_a_number<T>();
    EXPECT_THAT([&] { factors(missing, Preconditioner::ilu, Shift::none).factor(); },
                fails(Cause::zero_pivot, 1));
    EXPECT_THAT([&] { factors(cancels, Preconditioner::ilu, Shift::none).factor(); },
                fails(Cause::zero_pivot, 2));
    EXPECT_THAT([&] { factors(indefinite, Preconditioner::icc, Shift::none).factor(); },
                fails(Cause::not_positive_definite, 2));
    EXPECT_THAT([&] { factors(indefinite, Preconditioner::cholesky, {}).factor(); },
                fails(Cause::not_positive_definite, 2));
    EXPECT_THAT([&] { factors(not_finite, Preconditioner::ilu, {}).factor(); }, fails(Cause::not_finite, 2));

    EXPECT_EQ(factors(missing, Preconditioner::ilu, {}).shift(), 1e-3);
    EXPECT_EQ(factors(indefinite, Preconditioner::icc, {}).shift(), 1.024);  // (1 + α)² > 4
    auto patched = factors(missing, Preconditioner::ilu, Shift::inblocks);
    EXPECT_EQ(patched.shift(), 0);
    const std::vector<T> b{2, 6, 3};  // The missing entry becomes the 3 beside it.
    for (const T x : solved(patched, context, b)) EXPECT_NEAR(std::abs(x - T{1}), 0, 1e-5);
  });
}

TEST(Factors, OptionsThatDoNotFitAreNamed) {
  const auto a = small_matrix<double>({{2, 1}, {1, 2}}).on(Context::simulated());
  const auto with = [&](Preconditioner kind, const FactorOptions& options) {
    return [&a, kind, options] { SparseFactorisation<double>(a, kind, options).factor(); };
  };
  const auto says = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  EXPECT_THAT(with(Preconditioner::jacobi, {}), says("not jacobi"));
  EXPECT_THAT(with(Preconditioner::ilu, {.order = {1, 1}}), says("lists 1 twice"));
  EXPECT_THAT(with(Preconditioner::ilu, {.order = {0}}), says("lists 1 unknowns"));
  EXPECT_THAT(with(Preconditioner::ilu, {.levels = -1}), says("-pc_factor_levels"));
  EXPECT_THAT(with(Preconditioner::icc, {.drop_tolerance = 0.1}), says("only with ilu"));
  EXPECT_THAT(with(Preconditioner::lu, {.shift = Shift::inblocks}), says("inblocks"));
}

}  // namespace
}  // namespace resolvent::testing
