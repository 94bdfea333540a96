#include "backend/simulated/simulated_backend.hpp"
#include "distributed/halo_plan.hpp"
#include "resolvent/sparse_operations.hpp"
#include "sparse/derived/matrix_product.hpp"
#include "sparse/derived/matrix_product_kernels.hpp"
#include "sparse/reference.hpp"
#include "support/devices.hpp"
#include "support/placement.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using List = std::vector<Index>;

template <class T>
class Operations : public ::testing::Test {};
TYPED_TEST_SUITE(Operations, Scalars);

/// `check(context, matrix)`, with random values.
template <class T, class Check>
void on_every_pattern(Check check) {
  on_every_device([&](const Context& context) {
    for (const auto& [name, pattern] : small_patterns()) {
      SCOPED_TRACE(name);
      SparseMatrix<T> a = with_random_values<T>(pattern).on(context);
      check(context, a);
    }
  });
}

template <class T>
Reference reference(const SparseMatrix<T>& a) {
  return Reference(host_copy(a));
}

template <class T>
SparseMatrix<T> random_matrix(const Context& context, Index rows, Index cols) {
  const int longest = cols > 0 ? 4 : 0;
  return with_random_values<T>(scattered(static_cast<int>(rows), static_cast<int>(cols), 0, longest, 9), 3)
      .on(context);
}

/// Checks a result, gives the operands new values, and checks that a refresh follows them.
template <class T, class Expected>
void expect_derived(DerivedMatrix<T> result, std::initializer_list<SparseMatrix<T>*> operands,
                    Expected expected) {
  expect_matrix(result, expected());
  for (SparseMatrix<T>* operand : operands) operand->values().shift(scalar<T>(0.5, -0.25));
  result.values().set(not_a_number<T>());
  result.refresh();
  expect_matrix(result, expected());
}

/// i ↦ i + 1, which is not its own inverse; after a reversal if `reversed`.
List rotation(Index size, bool reversed) {
  List order(size);
  for (Index i = 0; i < size; ++i) order[i] = ((reversed ? size - 1 - i : i) + 1) % size;
  return order;
}

Reference diagonal_matrix(Index rows, Index cols, const std::function<Exact(Index)>& entry) {
  Reference d(rows, cols);
  for (Index i = 0; i < std::min(rows, cols); ++i) d.add(i, i, entry(i));
  return d;
}

TYPED_TEST(Operations, CopiesAndTransposes) {
  on_every_pattern<TypeParam>([](const Context& /*context*/, auto& a) {
    for (const Form form : forms) expect_matrix(a.duplicate(form), reference(a).in_form(form));
    expect_derived(transpose(a), {&a}, [&] { return reference(a).in_form(Form::transposed); });
    expect_derived(adjoint(a), {&a}, [&] { return reference(a).in_form(Form::adjoint); });
  });
}

TYPED_TEST(Operations, SelectsAndPermutes) {
  on_every_pattern<TypeParam>([](const Context& context, auto& a) {
    List rows = rotation(a.rows(), false);
    List cols = rotation(a.cols(), true);
    const auto expected = [&] { return reference(a).selected(rows, cols); };
    auto permuted = permute(a, {context, rows}, {context, cols});
    EXPECT_TRUE(ascends(host_copy(permuted)));
    expect_derived(std::move(permuted), {&a}, expected);

    for (Index& row : rows) row -= row % 3;
    std::erase_if(cols, [](Index col) { return col % 4 == 1; });
    expect_derived(submatrix(a, {context, rows}, {context, cols}), {&a}, expected);
  });
}

TEST(Operations, APermutationListsWhereEachIndexComesFrom) {
  on_every_device([](const Context& context) {
    const auto a = small_matrix<double>({{1, 2, 0}, {0, 3, 4}, {5, 0, 6}}).on(context);
    const IndexList order(context, List{1, 2, 0});
    const auto found = host_copy<double>(permute(a, order, order));
    EXPECT_THAT(found.columns, ElementsAre(0, 1, 1, 2, 0, 2));
    EXPECT_THAT(found.values, ElementsAre(3, 4, 6, 5, 2, 1));
  });
}

TYPED_TEST(Operations, AddsMatrices) {
  using T = TypeParam;
  const T alpha = scalar<T>(2, -1);
  const T beta = scalar<T>(-0.5, 3);
  on_every_pattern<T>([&](const Context& context, auto& a) {
    auto b = random_matrix<T>(context, a.rows(), a.cols());
    expect_derived(add(alpha, a, beta, b), {&a, &b},
                   [&] { return exact(alpha) * reference(a) + exact(beta) * reference(b); });

    SparseMatrix<T> sum = add(1, a, 1, b);
    EXPECT_TRUE(ascends(host_copy(sum)));
    const auto same = sum.duplicate();
    for (const SparseMatrix<T>* x : std::initializer_list<const SparseMatrix<T>*>{&b, &same, &sum}) {
      const Reference expected = reference(sum) + exact(alpha) * reference(*x);
      sum.axpy(alpha, *x);
      expect_matrix(sum, expected);
    }

    const SparseMatrix<T> merged = add(1, a, 0, a);
    const Reference expected = reference(a) + exact(beta) * reference(merged);
    a.axpy(beta, merged);
    expect_matrix(a, expected);
  });
}

TEST(Operations, DoesNotReadAMatrixWhoseCoefficientIsZero) {
  on_every_device([](const Context& context) {
    auto a = small_matrix<double>({{1, 0}}).on(context);
    const auto b = small_matrix<double>({{NAN, NAN}}).on(context);
    EXPECT_THAT(add(2, a, 0, b).values().to_host(), ElementsAre(2, 0));
    a.axpy(0, b);
    EXPECT_THAT(a.values().to_host(), ElementsAre(1));
  });
}

TYPED_TEST(Operations, MultipliesMatrices) {
  using T = TypeParam;
  on_every_pattern<T>([](const Context& context, auto& a) {
    auto right = random_matrix<T>(context, a.cols(), 23);
    auto left = random_matrix<T>(context, 37, a.rows());
    expect_derived(multiply(a, right), {&a, &right}, [&] { return reference(a) * reference(right); });
    expect_derived(multiply(left, a), {&a, &left}, [&] { return reference(left) * reference(a); });
    EXPECT_TRUE(ascends(host_copy<T>(multiply(left, a))));
  });
}

TEST(Operations, MultipliesWhereRowsOutgrowTheScratchMemory) {
  const auto left = with_random_values<double>(from_rows(9, {{0}, {4, 1}, {}, {8, 2, 5, 2, 0}, {3, 6, 7}}));
  constexpr int slots = detail::FindProductColumns::slots;
  for (const int cols : {slots + 6, 200'000}) {
    const auto right = with_random_values<double>(scattered(9, cols, slots / 3, slots - 24, cols));
    const Reference expected = Reference(left) * Reference(right);
    on_every_device([&](const Context& context) {
      const SparseMatrix<double> c = multiply(left.on(context), right.on(context));
      EXPECT_TRUE(ascends(host_copy(c)));
      expect_matrix(c, expected);
    });
  }
}

TYPED_TEST(Operations, MultipliesAFewVeryLongRows) {
  using T = TypeParam;
  constexpr int size = 2500;
  const auto wide = with_random_values<T>(with_row_of_length(scattered(120, size, 0, 4, size), 7, size));
  const auto tall = with_random_values<T>(scattered(size, 90, 0, 3, 90), 2);
  const auto picker = with_random_values<T>(from_rows(120, {{7, 3}, {}, {119}, {5, 7, 7}}), 3);
  on_every_device([&](const Context& context) {
    expect_matrix(multiply(wide.on(context), tall.on(context)), Reference(wide) * Reference(tall));
    const SparseMatrix<T> picked = multiply(picker.on(context), wide.on(context));
    EXPECT_TRUE(ascends(host_copy<T>(picked)));
    expect_matrix(picked, Reference(picker) * Reference(wide));
  });
}

template <class T>
void expect_same_bits_by_blocks(const Context& context, const HostMatrix<T>& a, const HostMatrix<T>& b,
                                detail::ProductBlocks expected, bool has_them) {
  using V = detail::Native<T>;
  detail::Backend& backend = detail::backend_of(context);
  const auto use_on_device = [&](const HostMatrix<T>& matrix, auto use) {
    const auto offsets = detail::uploaded(backend, matrix.offsets);
    const auto columns = detail::uploaded(backend, matrix.columns);
    const auto values = detail::uploaded(backend, matrix.values);
    use(detail::Csr<V>{{matrix.rows(), matrix.cols, matrix.entries(), offsets.data(), columns.data()},
                       reinterpret_cast<const V*>(values.data())});
  };
  const HostMatrix<T> plain = host_copy<T>(multiply(a.on(context), b.on(context)));
  use_on_device(a, [&](const detail::Csr<V>& left) {
    use_on_device(b, [&](const detail::Csr<V>& right) {
      const detail::ProductPattern product = detail::find_product_pattern(context, left, right, expected);
      EXPECT_EQ(product.blocks.are_scalars(), !has_them);
      const detail::Buffer<T> values(backend, product.columns.size());
      detail::multiply_values(backend, left, right, product, reinterpret_cast<V*>(values.data()));
      EXPECT_TRUE(product.offsets.to_host() == plain.offsets && product.columns.to_host() == plain.columns);
      EXPECT_TRUE(detail::downloaded(backend, values.data(), values.size()) == plain.values);
    });
  });
}

TYPED_TEST(Operations, BlocksChangeNoBitOfAProduct) {
  using T = TypeParam;
  std::vector<std::vector<LocalIndex>> ascending(80);
  for (int row = 0; row < 80; ++row) {
    for (int column = row % 5; column < 300; column += 19 + row * row % 90) ascending[row].push_back(column);
  }
  const HostPattern of_b = from_rows(300, ascending);
  on_every_device([&](const Context& context) {
    for (const detail::ProductBlocks sizes :
         {detail::ProductBlocks{3, 3, 6}, {6, 6, 6}, {2, 2, 3}, {4, 1, 1}, {1, 5, 2}}) {
      for (const int longest : {3, 70}) {
        const auto a =
            with_random_values<T>(blocked(scattered(20, 80, 0, longest, 80), sizes.rows, sizes.inner));
        auto b = with_random_values<T>(blocked(of_b, sizes.inner, sizes.cols), 2);
        expect_same_bits_by_blocks(context, a, b, sizes, true);
        if (sizes.cols == 1) continue;
        b.columns.back() = static_cast<LocalIndex>(b.cols + sizes.cols - 1);
        b.cols += sizes.cols;
        expect_same_bits_by_blocks(context, a, b, sizes, false);
      }
    }
  });
}

TEST(Operations, GiveTheSameBitsOnEveryDeviceForLargeRealMatrices) {
  const auto host = with_random_values<double>(scattered(20'000, 20'000, 0, 12, 150));
  const auto compute = [&](const Context& context) {
    const auto a = host.on(context);
    const IndexList order(context, rotation(a.rows(), true));
    return host_copy<double>(multiply(add(2, transpose(a), 3, a), permute(a, order, order)));
  };
  const auto expected = compute(Context::cpu(3));
  on_every_device([&](const Context& context) {
    const auto found = compute(context);
    EXPECT_TRUE(found.offsets == expected.offsets && found.columns == expected.columns);
    EXPECT_TRUE(found.values == expected.values);
  });
}

TYPED_TEST(Operations, FormsTheGalerkinProduct) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    auto a = random_matrix<T>(context, 90, 90);
    auto p = random_matrix<T>(context, 90, 21);
    for (const Form form : {Form::transposed, Form::adjoint}) {
      expect_derived(galerkin_product(a, p, form), {&a, &p},
                     [&] { return reference(p).in_form(form) * (reference(a) * reference(p)); });
    }
  });
}

/// The rows start within a piece, and two of them meet in one.
TYPED_TEST(Operations, FoldsVeryLongRowsInPieces) {
  using T = TypeParam;
  constexpr int size = 20'000;
  auto pattern = scattered(100, size, 0, 4, size);
  for (const auto& [row, length] : {std::pair{0, size}, {40, 8193}, {41, size}, {42, 8192}, {99, size}})
    pattern = with_row_of_length(pattern, row, length);
  const auto wide = with_random_values<T>(pattern);
  const auto tall = with_random_values<T>(scattered(size, 2, 1, 2, 2), 2);
  std::vector<T> diagonal(wide.rows());
  wide.for_each_entry(
      [&](Index row, Index k) { diagonal[row] += wide.columns[k] == row ? wide.values[k] : T{}; });
  on_every_device([&](const Context& context) {
    const SparseMatrix<T> a = wide.on(context);
    const Vector<T> found = a.diagonal();
    EXPECT_TRUE(std::ranges::equal(found.host_read(), diagonal));
    auto c = multiply(a, tall.on(context));
    const Tally tally(context);
    c.refresh();
    if (context.device() != Device::cpu) {
      EXPECT_EQ(tally.uploads() + tally.downloads() + tally.allocations() + tally.waits(), 0);
    }
    expect_matrix(c, Reference(wide) * Reference(tall));
  });
}

TEST(Operations, ARefreshNeitherWaitsNorAllocates) {
  on_accelerators([](const Context& context) {
    const auto a = random_matrix<double>(context, 90, 90);
    auto coarse = galerkin_product(a, random_matrix<double>(context, 90, 21));
    auto sum = add(1, a, 1, transpose(a));
    const Tally tally(context);
    coarse.refresh();
    sum.refresh();
    EXPECT_EQ(tally.uploads() + tally.downloads() + tally.allocations() + tally.waits(), 0);
  });
}

TEST(Operations, OneOfTwoMatricesOutlivesTheOther) {
  on_every_device([](const Context& context) {
    const auto host = with_random_values<double>(stencil(9, 9));
    const Index in_use = context.counters().bytes_in_use;
    {
      std::optional a(host.on(context));
      const auto copy = a->duplicate();
      auto square = multiply(*a, *a);
      a.reset();
      square.refresh();
      expect_matrix(square, Reference(host) * Reference(host));
      expect_matrix(copy, Reference(host));
    }
    EXPECT_EQ(context.counters().bytes_in_use, in_use);
  });
}

TEST(Operations, RefusesAProductTooLargeForItsIndices) {
  on_every_device([](const Context& context) {
    const int size = 200'000;
    const auto row =
        with_random_values<float>(with_row_of_length(from_rows(size, {{}}), 0, size)).on(context);
    EXPECT_THAT(
        [&] { multiply(transpose(row), row); },
        says("200000 × 200000 product is too large for its indices: it has more than 17179869184 entries"));
    EXPECT_EQ(multiply(row, transpose(row)).entries(), 1);
  });
}

TEST(Operations, LosesNothingWhenAnAllocationFails) {
  const Context context = Context::simulated();
  auto& backend = static_cast<detail::SimulatedBackend&>(detail::backend_of(context));
  const auto a = random_matrix<double>(context, 40, 40);
  const auto p = random_matrix<double>(context, 40, 9);
  const Reference expected = reference(p).in_form(Form::transposed) * (reference(a) * reference(p));
  const Index in_use = context.counters().bytes_in_use;
  for (Index successes = 0;; ++successes) {
    backend.fail_allocation_after(successes);
    try {
      const auto coarse = galerkin_product(a, p);
      backend.fail_allocation_after(-1);
      EXPECT_GT(successes, 10);
      return expect_matrix(coarse, expected);
    } catch (const OutOfMemoryError&) {
      ASSERT_EQ(context.counters().bytes_in_use, in_use);
    }
  }
}

TYPED_TEST(Operations, ScalesRowsAndColumns) {
  using T = TypeParam;
  on_every_pattern<T>([](const Context& context, auto& a) {
    for (const bool bound : {false, true}) {
      Vector<T> left(context, random_values<T>(a.rows(), 4));
      Vector<T> right(context, random_values<T>(a.cols(), 5));
      const Reference expected = Exact(-3) * reference(SparseMatrix<T>::from_diagonal(left)) *
                                 reference(a).in_form(Form::conjugated) *
                                 reference(SparseMatrix<T>::from_diagonal(right));
      left.bind_to_cpu(bound);
      right.bind_to_cpu(bound);
      a.conjugate();
      a.scale(-3);
      a.scale_rows(left);
      a.scale_columns(right);
      expect_matrix(a, expected);
    }
  });
}

TYPED_TEST(Operations, ChangesTheDiagonalAndZeroesRows) {
  using T = TypeParam;
  const T alpha = scalar<T>(2, -1);
  const HostPattern repeats = from_rows(5, {{4, 0, 0}, {1}, {2, 0, 2, 3, 2}, {3, 1}});
  on_every_device([&](const Context& context) {
    for (const HostPattern& pattern : {stencil(7, 10), with_row_of_length(stencil(7, 10), 2, 300), repeats}) {
      auto a = with_random_values<T>(pattern).on(context);
      Reference expected =
          reference(a) + diagonal_matrix(a.rows(), a.cols(), [&](Index) { return exact(alpha); });
      a.shift(alpha);
      expect_matrix(a, expected);

      const auto d = random_values<T>(a.rows(), 4);
      a.set_diagonal(Vector<T>(context, d));
      expect_values(reference(SparseMatrix<T>::from_diagonal(a.diagonal())),
                    diagonal_matrix(a.rows(), a.rows(), [&](Index i) { return exact(d[i]); }), 0);

      a.zero_rows({context, List{2, 0, 2}}, alpha);
      a.zero_rows({context, List{3}});
      for (auto& [place, entry] : expected.entries) {
        const auto [row, col] = place;
        if (row == col) entry = {exact(row == 0 || row == 2 ? alpha : d[row])};
        if (row == 3 || (row != col && (row == 0 || row == 2))) entry = {};
      }
      expect_matrix(a, expected);
    }
  });
}

TYPED_TEST(Operations, NormsAddUpRepeatsFirst) {
  using T = TypeParam;
  on_every_pattern<T>([](const Context& /*context*/, auto& a) {
    const auto expect_close = [](long double found, long double expected) {
      EXPECT_LE(std::abs(found - expected), 16 * roundoff<T> * expected);
    };
    expect_close(a.norm(), reference(a).norm());
    expect_close(a.norm_infinity(), reference(a).norm_infinity());
    expect_close(a.norm_1(), reference(a).in_form(Form::transposed).norm_infinity());
  });
}

TYPED_TEST(Operations, TestsSymmetry) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = random_matrix<T>(context, 90, 90);
    EXPECT_FALSE(a.is_symmetric());
    EXPECT_FALSE(random_matrix<T>(context, 3, 4).is_symmetric(10));
    const SparseMatrix<T> symmetric = add(1, a, 1, transpose(a));
    const SparseMatrix<T> hermitian = add(1, a, 1, adjoint(a));
    EXPECT_TRUE(symmetric.is_symmetric() && hermitian.is_hermitian());
    EXPECT_EQ(symmetric.is_hermitian(), !is_complex<T>);
    EXPECT_EQ(hermitian.is_symmetric(), !is_complex<T>);

    // (0, 1) is stored twice, and (0, 2) has no mirror.
    auto split = HostMatrix<T>{from_rows(3, {{1, 2, 1}, {0}, {}}), {1, 0, 7, 8}}.on(context);
    EXPECT_TRUE(split.is_symmetric());
    split.values().host_modify()[1] = 1;
    EXPECT_FALSE(split.is_symmetric(0.0625));
    EXPECT_TRUE(split.is_symmetric(0.125));
    split.values().host_modify()[1] = not_a_number<T>();
    EXPECT_FALSE(split.is_symmetric(10));
    EXPECT_TRUE(std::isnan(split.norm()) && std::isnan(split.norm_1()) && std::isnan(split.norm_infinity()));
  });
}

TEST(Operations, NamesWhatIsWrongAndChangesNothing) {
  on_every_device([](const Context& context) {
    auto a = small_matrix<double>({{1, 2, 0}, {3, 0, 4}, {0, 0, 5}}).on(context);
    const auto wide = small_matrix<double>({{1, 2, 3, 4}}).on(context);
    const auto foreign = small_matrix<double>({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}).on(Context::cpu());
    const auto list = [&](const List& indices) { return IndexList(context, indices); };
    EXPECT_THAT([&] { a.shift(1); }, says("shift: row 1 has no diagonal entry"));
    EXPECT_THAT([&] { a.set_diagonal(a.output_vector()); }, says("row 1 has no diagonal entry"));
    EXPECT_THAT([&] { a.zero_rows(list({2, 1}), 1); }, says("row 1 has no diagonal entry"));
    EXPECT_THAT([&] { a.zero_rows(list({0, 3})); }, says("entry 1 of the list of rows is 3"));
    EXPECT_THAT([&] { a.axpy(1, transpose(a)); }, says("X has the entry (2, 1)"));
    EXPECT_THAT([&] { a.scale_rows(wide.input_vector()); }, says("the length of d is 4, but must be 3"));
    EXPECT_THAT([&] { a.is_symmetric(-1); }, says("tolerance"));
    EXPECT_THAT([&] { submatrix(a, list({0}), list({7})); }, says("entry 0 of the list of columns is 7"));
    EXPECT_THAT([&] { submatrix(a, list({0}), list({2, 0, 2})); }, says("column 2 is listed more than once"));
    EXPECT_THAT(
        [&] {
          permute(a, list({1, 1, 0}), list({0, 1, 2}));
        },
        says("row 1 is listed more than once"));
    EXPECT_THAT([&] { permute(a, list({1, 0}), list({0, 1, 2})); }, says("list of rows is 2, but must be 3"));
    EXPECT_THAT([&] { add(1, a, 1, wide); }, says("the number of rows of B is 1"));
    EXPECT_THAT([&] { multiply(a, wide); }, says("the number of rows of B is 1"));
    EXPECT_THAT([&] { multiply(a, foreign); }, says("different contexts"));
    EXPECT_THAT([&] { galerkin_product(a, a, Form::plain); }, says("transposed or adjoint"));
    EXPECT_THAT(a.values().to_host(), ElementsAre(1, 2, 3, 4, 5));
  });
}

TYPED_TEST(Operations, MultipliesVectorsInEveryForm) {
  using T = TypeParam;
  const T alpha = scalar<T>(2, -1);
  on_every_pattern<T>([&](const Context& context, auto& a) {
    for (const T beta : {T{0}, T{1}, scalar<T>(-0.5, 3)}) {
      a.values().shift(scalar<T>(0.5, -0.25));
      for (const Form form : forms) {
        const auto x = random_values<T>(a.input_vector(form).size(), 2);
        const auto start = random_values<T>(a.output_vector(form).size(), 3);
        const Index rows = std::ssize(start);
        const Reference expected =
            exact(alpha) * (reference(a).in_form(form) * Reference(std::ssize(x), 1, x)) +
            exact(beta) * Reference(rows, 1, start);
        for (const bool bound : {false, true}) {
          Vector<T> y = beta == T{0} ? poisoned<T>(context, rows) : placed(context, start, Placement::host);
          y.bind_to_cpu(bound);
          a.multiply(Vector<T>(context, x), y, {form, alpha, beta});
          expect_values({rows, 1, y.to_host()}, expected, roundoff<T>);
        }
      }
    }
  });
}

TYPED_TEST(Operations, MultipliesDenseMatrices) {
  using T = TypeParam;
  const auto entries_of = [](const DenseMatrix<T>& dense) {
    std::vector<T> values;
    const auto host = dense.host_read();
    for (Index k = 0; k < dense.rows() * dense.cols(); ++k)
      values.push_back(host(k % dense.rows(), k / dense.rows()));
    return Reference(dense.rows(), dense.cols(), values);
  };
  const auto check = [&](const SparseMatrix<T>& a, Index width, MatrixProduct<T> product) {
    const Reference left = Reference(host_copy(a)).in_form(product.left);
    const Reference shape = Reference(left.cols, width).in_form(product.right);
    DenseMatrix<T> b(a.context(), shape.rows, shape.cols, shape.rows + 1);
    DenseMatrix<T> c(a.context(), left.rows, width, left.rows + 3);
    b.set_random(1);
    c.set_random(2);
    const Reference expected = exact(product.alpha) * (left * entries_of(b).in_form(product.right)) +
                               exact(product.beta) * entries_of(c);
    if (product.beta == T{0}) c.set(not_a_number<T>());
    a.multiply(b, c, product);
    expect_values(entries_of(c), expected, roundoff<T>);
  };
  on_every_pattern<T>([&](const Context& /*context*/, auto& a) {
    check(a, 9, {});
    check(a, 0, {});
    check(a, 3, {Form::adjoint, Form::transposed, scalar<T>(2, -1), scalar<T>(-0.5, 3)});
    check(a, 2, {Form::plain, Form::conjugated, 0, 2});
  });
  on_every_device([&](const Context& context) { check(random_matrix<T>(context, 9, 7), 70, {.beta = 1}); });
}

TEST(Operations, ABoundOperandNeverLeavesTheHost) {
  on_accelerators([](const Context& context) {
    const auto a = with_random_values<double>(stencil(9, 9)).on(context);
    Vector<double> x(context, random_values<double>(81, 2));
    Vector<double> y = a.output_vector();
    x.bind_to_cpu();
    a.multiply(x, y);
    const Tally tally(context);
    a.multiply(x, y);
    expect_product(with_random_values<double>(stencil(9, 9)), x.to_host(), y.to_host());
    EXPECT_EQ(tally.uploads() + tally.downloads(), 0);
  });
}

TEST(Operations, AMostlyEmptyMatrixHoldsOnlyItsFilledRows) {
  on_every_device([](const Context& context) {
    const Index size = 100'000;
    const Index in_use = context.counters().bytes_in_use;
    const auto a = SparseMatrix<double>::from_triplets(context, size, 2, List{99'999, 7}, List{0, 1},
                                                       std::vector<double>{3, 5});
    {
      Vector<double> y = poisoned<double>(context, size);
      a.multiply(Vector<double>(context, std::vector<double>{1, 10}), y);
      EXPECT_THAT(y.get_values({context, List{7, 99'999}}), ElementsAre(50, 3));
      EXPECT_EQ(y.norm_1(), 53);
    }
    EXPECT_LT(context.counters().bytes_in_use - in_use, 1000);
    EXPECT_EQ(a.row_offsets().host_read()[8], 1);
  });
}

}  // namespace
}  // namespace resolvent::testing
