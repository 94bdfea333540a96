#include "backend/simulated/simulated_backend.hpp"
#include "dense/reference.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/error.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using Cause = FactorisationError::Cause;

enum class Kind { lu, cholesky, ldlt, qr };
constexpr std::array kinds{Kind::lu, Kind::cholesky, Kind::ldlt, Kind::qr};

std::string name(Kind kind) { return std::array{"LU", "Cholesky", "LDLT", "QR"}[static_cast<int>(kind)]; }

template <class T>
DenseFactorisation<T> factorise(Kind kind, const DenseMatrix<T>& a) {
  if (kind == Kind::lu) return DenseLu(a);
  if (kind == Kind::cholesky) return DenseCholesky(a);
  if (kind == Kind::ldlt) return DenseLdlt(a);
  return DenseQr(a);
}

/// LU needs interchanges for it, and L D Lᵀ both sizes of pivot.
Reference matrix_for(Kind kind, Index rows, Index cols, bool complex) {
  const Reference a = random_reference(rows, cols, complex, 1);
  if (kind == Kind::cholesky) {
    return a + formed(a, Form::adjoint) + Exact(4 * std::ceil(std::sqrt(rows))) * identity(rows, cols);
  }
  return kind == Kind::ldlt ? a + formed(a, Form::transposed) : a;
}

/// With NaN in the triangle that is not to be read.
Reference as_stored(Kind kind, const Reference& a) {
  if (kind == Kind::lu || kind == Kind::qr) return a;
  return tabulate(a.rows, a.cols, [&](Index i, Index j) { return i < j ? not_a_number<double>() : a(i, j); });
}

/// For a wide matrix, the solution of least norm is known: it is the one in the range of Aᴴ.
struct Problem {
  Reference a;
  Reference b;
  Reference least_norm;

  Problem(const Reference& matrix, Index count, bool complex)
      : a(matrix), b(random_reference(a.rows, count, complex, 2)) {
    if (a.rows >= a.cols) return;
    least_norm = formed(a, Form::adjoint) * b;
    b = a * least_norm;
  }

  /// The bounds are those of a backward-stable solve, with a constant that suits random matrices.
  ::testing::AssertionResult is_solved_by(const Reference& x, long double roundoff) const {
    const long double tolerance = (8 + std::sqrt(a.rows)) * roundoff;
    if (a.rows < a.cols) return is_near(x, least_norm, tolerance * norm(least_norm));
    const Reference residual = b - a * x;
    if (a.rows == a.cols) return is_near(residual, {b.rows, b.cols}, tolerance * norm(a) * largest_column(x));
    return is_near(formed(a, Form::adjoint) * residual, {a.cols, b.cols},
                   tolerance * norm(a) * (norm(a) * largest_column(x) + largest_column(b)));
  }

  static long double largest_column(const Reference& x) { return norm_1(x) / std::sqrt(x.rows + 1); }
};

template <class T>
void check_solves(const Context& context, Kind kind, Index rows, Index cols, std::vector<Index> counts,
                  int rotation) {
  const auto placement = [&](int operand) { return placements[(rotation + operand) % 4]; };
  const Index padding = rotation % 2 * 3;
  SCOPED_TRACE(name(kind) + " of " + std::to_string(rows) + " × " + std::to_string(cols) + ", " +
               to_string(placement(0)));
  const Reference a = matrix_for(kind, rows, cols, is_complex<T>);
  const auto matrix = matrix_of<T>(context, as_stored(kind, a), placement(0), padding);
  if (placement(0) == Placement::fresh && rows * cols > 0) {
    EXPECT_THROW(factorise(kind, matrix), FactorisationError);
    return check_solves<T>(context, kind, rows, cols, counts, rotation + 1);
  }
  const auto factors = factorise(kind, matrix);
  Vector<T> warm_up(context, cols);  // The first solve uploads the permutation.
  factors.solve(Vector<T>(context, rows), warm_up);

  for (const Form form : forms) {
    for (const Index count : counts) {
      const Problem problem(formed(a, form), count, is_complex<T>);
      const Placement of_b = placement(static_cast<int>(form));
      const auto b = matrix_of<T>(context, problem.b, of_b, padding);
      auto x = poisoned<T>(context, problem.a.cols, count, placement(static_cast<int>(form) + 2), padding);
      const Tally tally(context);
      if (count == 1) {
        factors.solve(b.column(0), x.column(0), form);
      } else {
        factors.solve(b, x, form);
      }
      EXPECT_EQ(tally.uploads(), b.rows() * count > 0 ? uploads_to_read(context, of_b) : 0);
      EXPECT_LE(tally.downloaded_bytes(), kind == Kind::qr ? Index{sizeof(int)} : 0);  // cuSOLVER's status.
      const Reference solution = reference_of(x);
      ASSERT_TRUE(of_b == Placement::fresh ? is_near(solution, {x.rows(), count}, 0)
                                           : problem.is_solved_by(solution, roundoff<T>))
          << to_string(form) << ", " << count << " right-hand sides";
    }
  }
}

template <class T>
class DenseFactorisations : public ::testing::Test {};
TYPED_TEST_SUITE(DenseFactorisations, Scalars);

TYPED_TEST(DenseFactorisations, SolveInEveryFormForOneOrManyRightHandSides) {
  on_every_device([](const Context& context) {
    for (int rotation = 0; rotation < 4; ++rotation) {
      for (const Kind kind : kinds) {
        for (const Index n : {0, 1, 2, 7, 33})
          check_solves<TypeParam>(context, kind, n, n, {0, 1, 3}, rotation);
      }
      for (const auto [m, n] : {std::array<Index, 2>{3, 0}, {5, 1}, {41, 7}}) {
        check_solves<TypeParam>(context, Kind::qr, m, n, {0, 1, 3}, rotation);
        check_solves<TypeParam>(context, Kind::qr, n, m, {0, 1, 3}, rotation);
      }
    }
  });
}

TYPED_TEST(DenseFactorisations, SolveSystemsOfSeveralBlocks) {
  on_every_device([](const Context& context) {
    for (const Kind kind : kinds) {
      // Between them the two rotations give every form a right-hand side that is not zero.
      check_solves<TypeParam>(context, kind, 128, 128, {1}, 1);
      check_solves<TypeParam>(context, kind, 203, 203, {1, 2}, 2);
    }
    check_solves<TypeParam>(context, Kind::qr, 70, 300, {1, 2}, 1);
  });
}

TYPED_TEST(DenseFactorisations, SolveASmallSystemForThousandsOfRightHandSides) {
  on_every_device([](const Context& context) {
    for (const Kind kind : kinds) check_solves<TypeParam>(context, kind, 3, 3, {4099}, 1);
  });
}

TYPED_TEST(DenseFactorisations, Invert) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Kind kind : kinds) {
      for (const Index n : {0, 1, 19}) {
        const Reference a = matrix_for(kind, n, n, is_complex<T>);
        const Reference inverse = reference_of(factorise(kind, matrix_of<T>(context, a)).inverse());
        EXPECT_TRUE(is_near(a * inverse, identity(n, n), 4 * roundoff<T> * norm(a) * norm(inverse)));
      }
    }
  });
}

template <class T>
class ComplexDenseFactorisations : public ::testing::Test {};
using ComplexScalars = ::testing::Types<std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(ComplexDenseFactorisations, ComplexScalars);

TYPED_TEST(ComplexDenseFactorisations,
           LdltSolvesHermitianAndSymmetricMatricesAndTakesALowerTriangleForSymmetric) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Index n : {2, 33}) {
      const Reference random = random_reference(n, n, true, 1);
      const Reference hermitian = random + formed(random, Form::adjoint);
      const Reference symmetric = random + formed(random, Form::transposed);
      const Reference rounded = hermitian + Exact(roundoff<T>) * random;
      const Reference lower =
          tabulate(n, n, [&](Index i, Index j) { return i < j ? Exact(0) : symmetric(i, j); });
      for (const auto& [meant, stored] : {std::pair{hermitian, hermitian},
                                          {rounded, rounded},
                                          {symmetric, symmetric},
                                          {symmetric, lower}}) {
        for (const Form form : forms) {
          const Problem problem(formed(meant, form), 2, true);
          auto x = matrix_of<T>(context, problem.b);
          DenseLdlt(matrix_of<T>(context, stored)).solve(x, x, form);
          EXPECT_TRUE(problem.is_solved_by(reference_of(x), roundoff<T>)) << n << ", " << to_string(form);
        }
      }
    }
  });
}

TYPED_TEST(ComplexDenseFactorisations, CholeskyRefusesASymmetricMatrixThatIsNotHermitian) {
  on_every_device([](const Context& context) {
    const Reference real = from_rows({{4, 1}, {1, 4}});
    for (const Reference& imaginary : {from_rows({{0, 1}, {1, 0}}), identity(2, 2)}) {
      EXPECT_THROW(DenseCholesky(matrix_of<TypeParam>(context, real + Exact(0, 1) * imaginary)), InputError);
    }
    auto x = matrix_of<TypeParam>(context, from_rows({{5}, {5}}));
    DenseCholesky(matrix_of<TypeParam>(context, real)).solve(x, x);
    EXPECT_TRUE(is_near(reference_of(x), from_rows({{1}, {1}}), 8 * roundoff<TypeParam>));
  });
}

struct Refusal {
  Kind kind;
  Reference a;
  Cause cause;
  Index column;
  const char* words;
};

std::vector<Refusal> refusals() {
  const double nan = not_a_number<double>();
  const double infinity = std::numeric_limits<double>::infinity();
  // Column 2 is 2 × column 1 − column 0, but rounding leaves a tiny pivot.
  const Reference dependent = from_rows({{0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {0.7, 0.8, 0.9}});
  const Reference rank_one = from_rows({{0.7}, {0.3}}) * from_rows({{0.7, 0.3}});
  const Reference tall = from_rows({{1, 3, 1}, {2, 6, 0}, {3, 9, 1}, {4, 12, 5}});
  std::vector<Refusal> all{
      {Kind::lu, from_rows({{1, 0, 2}, {3, 0, 4}, {5, 0, 7}}), Cause::zero_pivot, 1, "column 1"},
      {Kind::lu, dependent, Cause::zero_pivot, 2, "column 2"},
      {Kind::cholesky, from_rows({{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}), Cause::not_positive_definite, 1,
       "column 1"},
      {Kind::cholesky, rank_one, Cause::not_positive_definite, 1, "column 1"},
      {Kind::ldlt, from_rows({{0, 0, 1}, {0, 0, 0}, {1, 0, 5}}), Cause::zero_pivot, 1, "column 1"},
      {Kind::ldlt, from_rows({{0, 0, 1}, {0, 0, 0}, {1, 0, 0}}), Cause::zero_pivot, 1, "column 1"},
      {Kind::ldlt, rank_one, Cause::zero_pivot, 1, "column 1"},
      {Kind::qr, dependent, Cause::rank_deficient, 2, "column 2"},
      {Kind::qr, tall, Cause::rank_deficient, 1, "column 1"},
      {Kind::qr, formed(tall, Form::transposed), Cause::rank_deficient, 1, "row 1"},
      {Kind::qr, from_rows({{1, 0, 0}, {0, 1, nan}}), Cause::not_finite, 2, "row 1, column 2"},
  };
  for (const Kind kind : kinds) {
    for (const double bad : {nan, -infinity}) {
      all.push_back(
          {kind, from_rows({{4, 0, 0}, {0, 4, 0}, {0, bad, 4}}), Cause::not_finite, 1, "row 2, column 1"});
    }
  }
  return all;
}

template <class T>
void expect_refusal(const Context& context, const Refusal& refusal) {
  try {
    factorise(refusal.kind, matrix_of<T>(context, refusal.a));
    ADD_FAILURE() << name(refusal.kind) << " did not refuse " << refusal.words;
  } catch (const FactorisationError& error) {
    EXPECT_EQ(error.cause(), refusal.cause) << error.what();
    EXPECT_EQ(error.column(), refusal.column) << error.what();
    EXPECT_NE(std::string(error.what()).find(refusal.words), std::string::npos) << error.what();
  }
}

TYPED_TEST(DenseFactorisations, NameTheColumnWhereTheyFail) {
  on_every_device([](const Context& context) {
    for (const Refusal& refusal : refusals()) expect_refusal<TypeParam>(context, refusal);
  });
}

TEST(DenseFactors, ThatOverflowAreRefused) {
  on_every_device([](const Context& context) {
    const Reference a = from_rows({{3e38, 3e38}, {3e38, -3e38}});
    expect_refusal<float>(context, {Kind::lu, a, Cause::not_finite, 1, "overflow in column 1"});
  });
}

TEST(DenseFactors, DoNotTakeBadScalingForSingularity) {
  on_every_device([](const Context& context) {
    const Reference scale = from_rows({{1e60, 0, 0}, {0, 1, 0}, {0, 0, 1e-60}});
    const Reference a = scale * from_rows({{4, 1, 1}, {1, 4, 1}, {1, 1, 4}}) * scale;
    for (const Kind kind : {Kind::lu, Kind::cholesky, Kind::ldlt}) {
      auto x = matrix_of<double>(context, scale * from_rows({{6}, {6}, {6}}));
      factorise(kind, matrix_of<double>(context, a)).solve(x, x);
      EXPECT_TRUE(is_near(scale * reference_of(x), from_rows({{1}, {1}, {1}}), 1e-14)) << name(kind);
    }
  });
}

TEST(DenseFactors, GiveTheSameBitsEveryTimeAndIgnoreLaterChanges) {
  on_every_device([](const Context& context) {
    const Index n = context.device() == Device::gpu ? 1500 : 150;
    for (const Kind kind : kinds) {
      auto a = matrix_of<double>(context, matrix_for(kind, n, n, false));
      const auto first = factorise(kind, a);
      const auto second = factorise(kind, a);
      a.set_zero();
      for (const Index count : {1, 5}) {
        auto x = matrix_of<double>(context, random_reference(n, count, false, 3));
        auto y = x.duplicate();
        first.solve(x, x);
        second.solve(y, y);
        EXPECT_TRUE(is_near(reference_of(x), reference_of(y), 0)) << name(kind);
      }
    }
  });
}

TEST(DenseFactors, RefuseWrongSizesAndAPartialOverlap) {
  const Context context = Context::cpu();
  const auto tall = matrix_of<double>(context, random_reference(3, 2, false, 1));
  for (const Kind kind : {Kind::lu, Kind::cholesky, Kind::ldlt})
    EXPECT_THROW(factorise(kind, tall), InputError);
  const DenseQr qr(tall);
  Vector<double> three(context, std::vector{1.0, 2.0, 3.0});
  Vector<double> two(context, 2);
  EXPECT_THROW(qr.inverse(), InputError);
  EXPECT_THROW(qr.solve(two, three), InputError);
  EXPECT_THROW(qr.solve(three, two, Form::adjoint), InputError);
  EXPECT_THROW(qr.solve(tall, DenseMatrix<double>(context, 2, 1)), InputError);
  EXPECT_THROW(qr.solve(three, three.view(0, 2)), AccessError);
  EXPECT_EQ(three.to_host(), (std::vector{1.0, 2.0, 3.0}));
}

TEST(DenseFactors, LoseAndLeakNothingWhicheverAllocationFails) {
  for (const Kind kind : kinds) {
    const Reference a = matrix_for(kind, 5, 5, false);
    const Problem problem(a, 2, false);
    for (Index successes = 0;; ++successes) {
      const Context context = Context::simulated();
      try {
        const auto matrix = matrix_of<double>(context, a);
        auto x = matrix_of<double>(context, problem.b);
        static_cast<detail::SimulatedBackend&>(detail::backend_of(context)).fail_allocation_after(successes);
        try {
          factorise(kind, matrix).solve(x, x);
        } catch (const OutOfMemoryError&) {
          factorise(kind, matrix).solve(x, x);
          EXPECT_TRUE(problem.is_solved_by(reference_of(x), roundoff<double>));
          throw;
        }
        EXPECT_GT(successes, 2);
        break;
      } catch (const OutOfMemoryError&) {
        EXPECT_EQ(context.counters().bytes_in_use, 0);
      }
    }
  }
}

}  // namespace
}  // namespace resolvent::testing
