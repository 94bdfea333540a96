// Each instruction set's dense loops, at sizes on both sides of every register and tile.

#include "factor/direct/host/dense_kernels.hpp"

#include "reference.hpp"

namespace resolvent::testing {
namespace {

using detail::InstructionSet;

template <class T>
class FrontKernels : public ::testing::Test {
 protected:
  using S = detail::Native<T>;

  template <class Check>
  static void for_each_shape(Check check) {
    for (const InstructionSet set :
         {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
      if (set > detail::best_instruction_set()) continue;
      for (const int rows : {1, 2, 7, 8, 13, 25, 33, 95}) {
        for (const int columns : {1, 4, 11}) check(dense_kernels<S>(set), rows, columns);
      }
    }
  }

  /// A copy with the kernels' alignment.
  static std::vector<S> native(const std::vector<T>& values) {
    std::vector<S> copy(values.size());
    std::ranges::transform(values, copy.begin(), detail::to_native<T>);
    return copy;
  }

  static double distance(S found, T expected) { return std::abs(detail::from_native<T>(found) - expected); }
};
TYPED_TEST_SUITE(FrontKernels, Scalars);

TYPED_TEST(FrontKernels, SubstituteAndMultiply) {
  using T = TypeParam;
  this->for_each_shape([](const auto& kernels, int border, int columns) {
    const int rows = border + columns;
    const auto l = random_values<T>(rows * columns, 1);
    const auto x = random_values<T>(rows, 2);
    auto forward = x, backward = x, product = x;
    for (int j = 0; j < columns; ++j) {
      const int last = columns - 1 - j;
      for (int i = j + 1; i < rows; ++i) forward[i] -= l[i + j * rows] * forward[j];
      for (int i = last + 1; i < rows; ++i) backward[last] -= l[i + last * rows] * backward[i];
      for (int i = 0; i < rows; ++i) product[i] -= l[i + j * rows] * x[j];
    }
    const auto own_l = TestFixture::native(l), own_x = TestFixture::native(x);
    auto own_forward = own_x, own_backward = own_x, own_product = own_x;
    kernels.substitute_forward(own_l.data(), rows, columns, own_forward.data());
    kernels.substitute_backward(own_l.data(), rows, columns, own_backward.data());
    kernels.subtract_product(own_product.data(), own_l.data(), rows, own_x.data(), rows, columns);
    double largest = 0;
    for (int i = 0; i < rows; ++i) {
      ASSERT_LE(TestFixture::distance(own_forward[i], forward[i]), 5e4 * roundoff<T>);
      ASSERT_LE(TestFixture::distance(own_backward[i], backward[i]), 5e4 * roundoff<T>);
      ASSERT_LE(TestFixture::distance(own_product[i], product[i]), 500 * roundoff<T>);
      largest = std::max(largest, magnitude(own_x[i]));
    }
    EXPECT_EQ(kernels.largest(own_x.data(), rows), largest);
  });
}

TYPED_TEST(FrontKernels, UpdateABlockOrItsLowerTriangleAndKeepThePadding) {
  using T = TypeParam;
  using Update = RowBlockUpdate<typename TestFixture::S>;
  constexpr int parts = parts_of<T>, strip = Update::strip;
  this->for_each_shape([](const auto& kernels, int size, int depth) {
    const int stride = size + column_padding<T>;
    const auto l = random_values<T>(size * depth, 1), w = random_values<T>(size * depth, 2);
    const auto c = random_values<T>(stride * size, 3);
    std::vector<Real<T>> packed((size + strip) * depth * parts),
        scratch(Update::most_rows * parts * parts * depth);
    for (int j = 0; j < size; ++j) {
      for (int k = 0; k < depth * parts; ++k) {
        const T value = w[j + k / parts * size];
        packed[(j / strip * depth * parts + k) * strip + j % strip] =
            k % parts == 0 ? std::real(value) : std::imag(value);
      }
    }
    for (const int diagonal : {0, size}) {
      auto found = TestFixture::native(c);
      kernels.update({found.data(), stride, TestFixture::native(l).data(), size, packed.data(), size, size,
                      depth, diagonal, scratch.data()});
      for (int j = 0; j < size; ++j) {
        for (int i = 0; i < stride; ++i) {
          const int above = j - diagonal - i;
          if (above > 0 && above <= band_above_diagonal<T>) continue;
          T expected = c[i + j * stride];
          for (int k = 0; k < depth && i < size && above <= 0; ++k)
            expected -= l[i + k * size] * w[j + k * size];
          ASSERT_LE(TestFixture::distance(found[i + j * stride], expected), 500 * roundoff<T>)
              << size << " " << i << " " << j;
        }
      }
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
