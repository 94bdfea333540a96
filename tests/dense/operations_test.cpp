// The grid: every operation × where each operand is valid × scalars × shapes × padding, against the
// reference.

#include "dense/reference.hpp"
#include "resolvent/error.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

/// The first operand is m × n, and k is the third size of a matrix product.
struct Shape {
  Index m, n, k;
};

enum class Use { read, overwritten };

struct Operand {
  Index rows, cols;
  Use use = Use::read;
};

/// What an operation is given. Its vectors are matrices of one column.
using Signature = std::function<std::vector<Operand>(Shape)>;
using Formula = std::function<Reference(const std::vector<Reference>&)>;

template <class T>
struct Case {
  std::string name;
  Signature signature;
  std::function<DenseMatrix<T>(std::vector<DenseMatrix<T>>&)> run;  ///< Returns the result, or a view of it.
  Formula formula;
};

const Exact alpha(0.75, -1.25);
const Exact beta(-0.5, 0.25);

template <class T>
T rounded(Exact value) {
  return scalar<T>(value.real(), value.imag());
}

Operand formed(Operand operand, Form form) {
  return transposes(form) ? Operand{operand.cols, operand.rows, operand.use} : operand;
}

Reference diagonal_matrix(const Reference& d, Index rows, Index cols) {
  return tabulate(rows, cols, [&](Index i, Index j) { return i == j ? d(i, 0) : 0; });
}

Reference diagonal_of(const Reference& a) {
  return tabulate(std::min(a.rows, a.cols), 1, [&](Index i, Index) { return a(i, i); });
}

Reference column_norms(const Reference& a) {
  return tabulate(a.cols, 1, [&](Index j, Index) {
    return norm(tabulate(a.rows, 1, [&](Index i, Index) { return a(i, j); }));
  });
}

Reference number(long double value) { return {1, 1, {value}}; }

/// A result that is a number, or real, in the form that the grid compares.
template <class T>
DenseMatrix<T> on_host(const Reference& values) {
  return matrix_of<T>(contexts().front(), values);
}

template <class T>
DenseMatrix<T> whole(DenseMatrix<T>& a) {
  return a.view(0, 0, a.rows(), a.cols());
}

const Signature one_matrix = [](Shape s) { return std::vector<Operand>{{s.m, s.n}}; };
const Signature one_output = [](Shape s) { return std::vector<Operand>{{s.m, s.n, Use::overwritten}}; };

Signature matrix_and(const std::function<Operand(Shape)>& second) {
  return [=](Shape s) { return std::vector<Operand>{{s.m, s.n}, second(s)}; };
}

template <class T>
std::vector<Case<T>> entrywise_cases() {
  using Matrices = std::vector<DenseMatrix<T>>;
  using References = const std::vector<Reference>&;
  const T a = rounded<T>(alpha);
  const Exact e = exact(a);
  std::vector<Case<T>> cases{
      {"set", one_output, [=](Matrices& m) { return m[0].set(a), whole(m[0]); },
       [=](References r) { return tabulate(r[0].rows, r[0].cols, [=](Index, Index) { return e; }); }},
      {"set_zero", one_output, [](Matrices& m) { return m[0].set_zero(), whole(m[0]); },
       [](References r) {
         return Reference{r[0].rows, r[0].cols};
       }},
      {"set_random", one_output, [](Matrices& m) { return m[0].set_random(7), whole(m[0]); },
       [](References r) {
         Vector<T> x(Context::cpu(1), r[0].rows * r[0].cols);
         as_matrix(x).set_random(7);
         return Reference{r[0].rows, r[0].cols, reference_of(as_matrix(x)).values};
       }},
      {"conjugate", one_matrix, [](Matrices& m) { return m[0].conjugate(), whole(m[0]); },
       [](References r) { return formed(r[0], Form::conjugated); }},
      {"scale", one_matrix, [=](Matrices& m) { return m[0].scale(a), whole(m[0]); },
       [=](References r) { return e * r[0]; }},
      {"axpy", matrix_and([](Shape s) {
         return Operand{s.m, s.n};
       }),
       [=](Matrices& m) { return m[0].axpy(a, m[1]), whole(m[0]); },
       [=](References r) { return r[0] + e * r[1]; }},
      {"axpy with itself", one_matrix, [=](Matrices& m) { return m[0].axpy(a, m[0]), whole(m[0]); },
       [=](References r) { return r[0] + e * r[0]; }},
      {"copy from itself", one_matrix,
       [](Matrices& m) { return m[0].copy_from(m[0], Form::conjugated), whole(m[0]); },
       [](References r) { return formed(r[0], Form::conjugated); }},
      {"diagonal", one_matrix, [](Matrices& m) { return as_matrix(m[0].diagonal()); },
       [](References r) { return diagonal_of(r[0]); }},
      {"set_diagonal", matrix_and([](Shape s) {
         return Operand{std::min(s.m, s.n), 1};
       }),
       [](Matrices& m) { return m[0].set_diagonal(m[1].column(0)), whole(m[0]); },
       [](References r) { return r[0] + diagonal_matrix(r[1] - diagonal_of(r[0]), r[0].rows, r[0].cols); }},
      {"shift", one_matrix, [=](Matrices& m) { return m[0].shift(a), whole(m[0]); },
       [=](References r) { return r[0] + e * identity(r[0].rows, r[0].cols); }},
      {"scale_rows", matrix_and([](Shape s) {
         return Operand{s.m, 1};
       }),
       [](Matrices& m) { return m[0].scale_rows(m[1].column(0)), whole(m[0]); },
       [](References r) {
         return tabulate(r[0].rows, r[0].cols, [&](Index i, Index j) { return r[1](i, 0) * r[0](i, j); });
       }},
      {"scale_columns", matrix_and([](Shape s) {
         return Operand{s.n, 1};
       }),
       [](Matrices& m) { return m[0].scale_columns(m[1].column(0)), whole(m[0]); },
       [](References r) {
         return tabulate(r[0].rows, r[0].cols, [&](Index i, Index j) { return r[0](i, j) * r[1](j, 0); });
       }},
      {"norm", one_matrix, [](Matrices& m) { return on_host<T>(number(m[0].norm())); },
       [](References r) { return number(norm(r[0])); }},
      {"norm_1", one_matrix, [](Matrices& m) { return on_host<T>(number(m[0].norm_1())); },
       [](References r) { return number(norm_1(r[0])); }},
      {"norm_infinity", one_matrix, [](Matrices& m) { return on_host<T>(number(m[0].norm_infinity())); },
       [](References r) { return number(norm_1(formed(r[0], Form::transposed))); }},
      {"column_norms", one_matrix,
       [](Matrices& m) { return on_host<T>(reference_of(as_matrix(m[0].column_norms()))); },
       [](References r) { return column_norms(r[0]); }},
  };
  for (const Form form : forms) {
    const Formula formula = [=](References r) { return formed(r[0], form); };
    cases.push_back({"copy_from, " + to_string(form), matrix_and([=](Shape s) {
                       return formed(Operand{s.m, s.n, Use::overwritten}, form);
                     }),
                     [=](Matrices& m) { return m[1].copy_from(m[0], form), whole(m[1]); }, formula});
    cases.push_back({"duplicate, " + to_string(form), one_matrix,
                     [=](Matrices& m) { return m[0].duplicate(form); }, formula});
  }
  return cases;
}

/// left(A) is m × n, and right(B) is n × k, or a vector.
Signature product_signature(Form left, Form right, bool adds, bool by_vector) {
  return [=](Shape s) {
    const Index k = by_vector ? 1 : s.k;
    return std::vector{formed(Operand{s.m, s.n}, left), formed(Operand{s.n, k}, right),
                       Operand{s.m, k, adds ? Use::read : Use::overwritten}};
  };
}

Formula product_formula(Form left, Form right, Exact a, Exact b) {
  return [=](const std::vector<Reference>& r) {
    return a * (formed(r[0], left) * formed(r[1], right)) + b * r[2];
  };
}

template <class T>
std::vector<Case<T>> product_cases() {
  using Matrices = std::vector<DenseMatrix<T>>;
  std::vector<Case<T>> cases;
  for (const Form left : forms) {
    for (const bool adds : {false, true}) {
      const T a = rounded<T>(alpha);
      const T b = adds ? rounded<T>(beta) : 0;
      const std::string name = to_string(left) + (adds ? ", added, times " : " times ");
      cases.push_back({name + "a vector", product_signature(left, Form::plain, adds, true),
                       [=](Matrices& m) {
                         m[0].multiply(m[1].column(0), m[2].column(0), {left, a, b});
                         return whole(m[2]);
                       },
                       product_formula(left, Form::plain, exact(a), exact(b))});
      for (const Form right : forms) {
        if (adds && right != left) continue;
        cases.push_back({name + to_string(right), product_signature(left, right, adds, false),
                         [=](Matrices& m) {
                           return m[0].multiply(m[1], m[2], {left, right, a, b}), whole(m[2]);
                         },
                         product_formula(left, right, exact(a), exact(b))});
      }
    }
  }
  return cases;
}

/// Operand k has the placement that is digit k of `code` in base 4.
template <class T>
void check(const Context& context, const Case<T>& test, Shape shape, Index padding, int code) {
  std::string trace = test.name + ", m = " + std::to_string(shape.m) + ", n = " + std::to_string(shape.n) +
                      ", padded by " + std::to_string(padding);
  std::vector<DenseMatrix<T>> matrices;
  std::vector<Reference> references;
  Index uploads = 0;
  for (const auto [rows, cols, use] : test.signature(shape)) {
    const Placement placement = placements[code % 4];
    code /= 4;
    trace += ", " + to_string(placement);
    const bool is_zero = placement == Placement::fresh || use == Use::overwritten;
    references.push_back(is_zero ? Reference{rows, cols}
                                 : random_reference(rows, cols, is_complex<T>, matrices.size()));
    matrices.push_back(use == Use::read ? matrix_of<T>(context, references.back(), placement, padding)
                                        : poisoned<T>(context, rows, cols, placement, padding));
    if (use == Use::read && rows * cols > 0) uploads += uploads_to_read(context, placement);
  }
  // A real matrix is its own conjugate.
  if (test.name == "conjugate" && !is_complex<T>) uploads = 0;

  const Tally tally(context);
  const DenseMatrix<T> result = test.run(matrices);
  ASSERT_EQ(tally.uploads(), uploads) << trace;
  // The grid itself downloads the column norms, to compare them.
  ASSERT_LE(tally.downloads(), test.name == "column_norms" ? 1 : 0) << trace;
  const Reference expected = test.formula(references);
  const long double terms = 4 + std::max(shape.m, shape.n);
  ASSERT_TRUE(is_near(reference_of(result), expected, 4 * terms * roundoff<T>)) << trace;
  ASSERT_LE(tally.downloads(), 1) << trace;
}

template <class T>
void check_grid(const std::vector<Case<T>>& cases) {
  constexpr std::array<Shape, 8> small{
      {{0, 0, 0}, {0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {7, 7, 7}, {35, 3, 1}, {2, 19, 3}}};
  // These take several tiles, and their lines several pieces.
  constexpr std::array<Shape, 3> large{{{131, 45, 2}, {4201, 2, 2}, {3, 301, 5}}};
  // In each of these every operand has a different placement, and together they give each operand all four.
  constexpr std::array rotations{0b10'01'00, 0b11'10'01, 0b00'11'10, 0b01'00'11};
  on_every_device([&](const Context& context) {
    for (const Case<T>& test : cases) {
      const int combinations = 1 << 2 * test.signature({}).size();
      for (int code = 0; code < combinations; ++code) check(context, test, {3, 2, 2}, code % 3, code);
      for (const Shape shape : small) {
        for (const Index padding : {0, 3}) {
          for (const int code : rotations) check(context, test, shape, padding, code);
        }
      }
      for (const Shape shape : large) check(context, test, shape, 5, rotations[1]);
      if (::testing::Test::HasFailure()) return;
    }
  });
}

template <class T>
class DenseOperations : public ::testing::Test {};
TYPED_TEST_SUITE(DenseOperations, Scalars);

TYPED_TEST(DenseOperations, EntrywiseOperationsAndNormsMatchTheReference) {
  check_grid(entrywise_cases<TypeParam>());
}

TYPED_TEST(DenseOperations, ProductsMatchTheReference) { check_grid(product_cases<TypeParam>()); }

TYPED_TEST(DenseOperations, AColumnRangeLeavesTheOtherEntriesAlone) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Form form : forms) {
      for (const auto [first, count] : {ColumnRange{2, 3}, ColumnRange{4, 0}}) {
        for (const T b : {T{0}, rounded<T>(beta)}) {
          const auto inside = [first = first, count = count](Index j) {
            return j >= first && j < first + count;
          };
          const Reference a = random_reference(5, 7, is_complex<T>, 1);
          const Reference used =
              formed(tabulate(5, 7, [&](Index i, Index j) { return inside(j) ? a(i, j) : 0; }), form);
          const Reference x = random_reference(used.cols, 1, is_complex<T>, 2);
          const Reference y = random_reference(used.rows, 1, is_complex<T>, 3);
          Reference expected = used * x + exact(b) * y;
          for (Index j = 0; j < y.rows && transposes(form); ++j) {
            if (!inside(j)) expected(j, 0) = y(j, 0);
          }
          auto result = matrix_of<T>(context, y);
          matrix_of<T>(context, a, Placement::host, 2)
              .multiply(matrix_of<T>(context, x).column(0), result.column(0),
                        {.form = form, .beta = b, .columns = ColumnRange{first, count}});
          EXPECT_TRUE(is_near(reference_of(result), expected, 20 * roundoff<T>)) << to_string(form);
        }
      }
    }
  });
}

TEST(DenseNorms, UseTheModulusSurviveExtremesAndKeepANaN) {
  on_every_device([](const Context& context) {
    for (const long double scale : {1.0L, 1e200L, 1e-200L}) {
      auto a = matrix_of<std::complex<double>>(context, {1, 2, {scale * Exact(3, 4), scale * Exact(0, -12)}});
      EXPECT_DOUBLE_EQ(a.norm(), 13 * scale);
      EXPECT_DOUBLE_EQ(a.norm_1(), 12 * scale);
      EXPECT_DOUBLE_EQ(a.norm_infinity(), 17 * scale);
      EXPECT_DOUBLE_EQ(a.column_norms().to_host()[0], 5 * scale);
      a.host_modify()(0, 0) = not_a_number<double>();
      EXPECT_TRUE(std::isnan(a.norm()) && std::isnan(a.norm_1()) && std::isnan(a.norm_infinity()));
    }
  });
}

TEST(DenseCoefficients, AnOperandWhoseCoefficientIsZeroIsNotRead) {
  on_every_device([](const Context& context) {
    auto a = poisoned<double>(context, 2, 2, Placement::host);
    const auto nans = poisoned<double>(context, 2, 2, Placement::host);
    const Tally tally(context);
    a.scale(0);
    a.shift(1);
    a.axpy(0, nans);
    nans.multiply(nans, a, {.alpha = 0, .beta = 2});
    EXPECT_EQ(tally.uploads(), 0);
    EXPECT_TRUE(is_near(reference_of(a), from_rows({{2, 0}, {0, 2}}), 0));
  });
}

TEST(DenseRefusals, AnOutputThatOverlapsAnInputIsRefusedAndNothingChanges) {
  on_every_device([](const Context& context) {
    const Reference values = random_reference(4, 4, false, 1);
    auto a = matrix_of<double>(context, values);
    auto b = matrix_of<double>(context, values);
    EXPECT_THROW(a.multiply(b, a), AccessError);
    EXPECT_THROW(b.multiply(a, a), AccessError);
    EXPECT_THROW(a.multiply(b.column(0), a.column(1)), AccessError);
    EXPECT_THROW(b.multiply(a.column(0), a.column(0)), AccessError);
    EXPECT_THROW(a.copy_from(a, Form::transposed), AccessError);
    EXPECT_THROW(a.view(0, 0, 3, 3).axpy(1, a.view(1, 1, 3, 3)), AccessError);
    EXPECT_THROW(a.scale_rows(a.column(2)), AccessError);
    EXPECT_THROW(a.set_diagonal(a.column(2)), AccessError);
    EXPECT_TRUE(is_near(reference_of(a), values, 0));
  });
}

TEST(DenseRefusals, WrongSizesAndForeignContextsAreRefused) {
  const Context context = Context::cpu();
  DenseMatrix<float> a(context, 2, 3);
  DenseMatrix<float> square(context, 2, 2);
  Vector<float> two(context, 2);
  Vector<float> three(context, 3);
  EXPECT_THROW(a.multiply(two, two), InputError);
  EXPECT_THROW(a.multiply(three, two, {.form = Form::adjoint}), InputError);
  EXPECT_THROW(a.multiply(three, two, {.columns = ColumnRange{2, 2}}), InputError);
  EXPECT_THROW(a.multiply(a, square), InputError);
  EXPECT_THROW(a.copy_from(a, Form::transposed), InputError);
  EXPECT_THROW(a.axpy(1, square), InputError);
  EXPECT_THROW(a.set_diagonal(three), InputError);
  EXPECT_THROW(a.scale_rows(three), InputError);
  EXPECT_THROW(a.scale_columns(two), InputError);
  EXPECT_THROW(a.view(1, 1, 2, 1), InputError);
  EXPECT_THROW(DenseMatrix<float>(context, 3, 3, 2), InputError);
  EXPECT_THROW(a.axpy(1, DenseMatrix<float>(Context::cpu(), 2, 3)), InputError);
}

TEST(DenseRefusals, ASizeThatOpenBlasCannotTakeIsRefusedBeforeAnyAllocation) {
  const Context context = Context::cpu();
  const Index rows = Index{1} << 31;
  Vector<float> y(context, rows);
  EXPECT_THROW(DenseMatrix<float>(context, rows, 2).multiply(Vector<float>(context, 2), y), InputError);
  EXPECT_EQ(context.counters().allocations, 0);
}

}  // namespace
}  // namespace resolvent::testing
