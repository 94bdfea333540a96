#include "dense/reference.hpp"

namespace resolvent::testing {

Reference tabulate(Index rows, Index cols, const std::function<Exact(Index, Index)>& entry) {
  Reference a{rows, cols};
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) a(i, j) = entry(i, j);
  }
  return a;
}

Reference identity(Index rows, Index cols) {
  return tabulate(rows, cols, [](Index i, Index j) { return Exact(i == j ? 1 : 0); });
}

Reference random_reference(Index rows, Index cols, bool complex, unsigned seed) {
  const auto values = random_values<std::complex<float>>(rows * cols, seed);
  return tabulate(rows, cols, [&](Index i, Index j) {
    const auto value = values[i + j * rows];
    return Exact(value.real(), complex ? value.imag() : 0);
  });
}

Reference from_rows(const std::vector<std::vector<double>>& rows) {
  return tabulate(std::ssize(rows), std::ssize(rows[0]), [&](Index i, Index j) { return Exact(rows[i][j]); });
}

Reference formed(const Reference& a, Form form) {
  const bool turned = transposes(form);
  return tabulate(turned ? a.cols : a.rows, turned ? a.rows : a.cols, [&](Index i, Index j) {
    const Exact value = turned ? a(j, i) : a(i, j);
    return form == Form::adjoint || form == Form::conjugated ? std::conj(value) : value;
  });
}

Reference operator*(const Reference& a, const Reference& b) {
  return tabulate(a.rows, b.cols, [&](Index i, Index j) {
    Exact sum = 0;
    for (Index k = 0; k < a.cols; ++k) sum += a(i, k) * b(k, j);
    return sum;
  });
}

Reference operator*(Exact alpha, const Reference& a) {
  return tabulate(a.rows, a.cols, [&](Index i, Index j) { return alpha * a(i, j); });
}

Reference operator+(const Reference& a, const Reference& b) {
  return tabulate(a.rows, a.cols, [&](Index i, Index j) { return a(i, j) + b(i, j); });
}

Reference operator-(const Reference& a, const Reference& b) { return a + Exact(-1) * b; }

long double norm(const Reference& a) {
  long double sum = 0;
  for (const Exact& value : a.values) sum += std::norm(value);
  return std::sqrt(sum);
}

long double norm_1(const Reference& a) {
  long double largest = 0;
  for (Index j = 0; j < a.cols; ++j) {
    long double sum = 0;
    for (Index i = 0; i < a.rows; ++i) sum += std::abs(a(i, j));
    largest = std::max(largest, sum);
  }
  return largest;
}

::testing::AssertionResult is_near(const Reference& actual, const Reference& expected,
                                   long double tolerance) {
  if (actual.rows != expected.rows || actual.cols != expected.cols) {
    return ::testing::AssertionFailure() << "it is " << actual.rows << " × " << actual.cols << ", not "
                                         << expected.rows << " × " << expected.cols;
  }
  for (Index j = 0; j < actual.cols; ++j) {
    for (Index i = 0; i < actual.rows; ++i) {
      if (std::norm(actual(i, j) - expected(i, j)) <= tolerance * tolerance) continue;
      return ::testing::AssertionFailure() << "entry (" << i << ", " << j << ") is " << actual(i, j)
                                           << ", not " << expected(i, j) << " to within " << tolerance;
    }
  }
  return ::testing::AssertionSuccess();
}

std::string to_string(Form form) {
  return std::array{"plain", "transposed", "adjoint", "conjugated"}[static_cast<int>(form)];
}

}  // namespace resolvent::testing
