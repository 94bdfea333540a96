// What only a GPU can show: offsets past 2³¹, and the user's stream and device memory.

#include <algorithm>

#include "backend/gpu/vendor.hpp"
#include "dense/reference.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/error.hpp"

namespace resolvent::testing {
namespace {

class DenseOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (list_gpus().empty()) GTEST_SKIP() << "there is no GPU";
  }
};

/// ‖b − form(A) x‖ / (‖A‖ ‖x‖) of the solve for a random b.
template <class T>
double backward_error(const DenseMatrix<T>& a, const DenseFactorisation<T>& factors, Form form) {
  Vector<T> b(a.context(), a.rows());
  Vector<T> x(a.context(), a.rows());
  as_matrix(b).set_random(2);
  factors.solve(b, x, form);
  a.multiply(x, b, {.form = form, .alpha = -1, .beta = 1});
  return b.norm() / (a.norm() * x.norm());
}

TEST_F(DenseOnGpu, OffsetsPastTwoToThe31Work) {
  constexpr Index n = 46'341;
  constexpr Index last = n - 1;
  if (list_gpus().front().memory_bytes < 3 * n * n * Index{sizeof(float)})
    GTEST_SKIP() << "the GPU is too small";
  const Context context = Context::gpu();
  DenseMatrix<float> a(context, n, n);
  const auto entry = [](const DenseMatrix<float>& matrix, Index i, Index j) {
    return matrix.view(i, j, 1, 1).duplicate().host_read()(0, 0);
  };
  a.set(1);
  a.view(last - 1, last, 1, 1).set(5);
  a.shift(2);
  a.axpy(1, a);
  EXPECT_EQ(a.diagonal().to_host().back(), 6);
  EXPECT_EQ(a.norm_1(), 2 * (n + 6));
  EXPECT_EQ(a.norm_infinity(), 2 * (n + 6));
  EXPECT_FLOAT_EQ(a.norm(), 2 * std::sqrt(n * n + 8 * n + 24));
  EXPECT_EQ(entry(a.duplicate(Form::transposed), last, last - 1), 10);

  Vector<float> ones(context, n);
  Vector<float> sums(context, n);
  ones.set(1);
  a.multiply(ones, sums);
  EXPECT_EQ(sums.to_host()[last - 1], 2 * (n + 6));
  a.multiply(ones, sums, {.form = Form::transposed});
  EXPECT_EQ(sums.to_host()[last], 2 * (n + 6));

  // Its lower triangle is that of a positive definite matrix too.
  a.set_random(1);
  a.shift(n);
  {
    const DenseLu lu(a);
    EXPECT_LT(backward_error(a, lu, Form::plain), 1e-7);
    EXPECT_LT(backward_error(a, lu, Form::transposed), 1e-7);
  }
  EXPECT_THROW(DenseLdlt{a}, InputError);
  a.view(last, last, 1, 1).set(-1);
  try {
    const DenseCholesky cholesky(a);
    ADD_FAILURE() << "an indefinite matrix was factorised";
  } catch (const FactorisationError& error) {
    EXPECT_EQ(error.column(), last);
  }
}

TEST_F(DenseOnGpu, SubstitutionIsBackwardStableOverManyBlocks) {
  DenseMatrix<std::complex<double>> a(Context::gpu(), 3001, 3001);
  a.set_random(1);
  const DenseLu lu(a);
  for (const Form form : forms) EXPECT_LT(backward_error(a, lu, form), 1e-15) << to_string(form);
}

TEST_F(DenseOnGpu, SubstitutionEndsWithMoreBlocksThanRunAtOnceAndWithANaN) {
  constexpr Index n = 20'001;
  DenseMatrix<float> a(Context::gpu(), n, n);
  a.set_random(1);
  a.shift(n);
  const DenseLu lu(a);
  for (const Form form : {Form::plain, Form::transposed}) {
    EXPECT_LT(backward_error(a, lu, form), 1e-7) << to_string(form);
    Vector<float> x(a.context(), n);
    x.view(0, 1).set(not_a_number<float>());
    lu.solve(x, x, form);
    EXPECT_TRUE(std::isnan(x.to_host().back())) << to_string(form);
  }
}

TEST_F(DenseOnGpu, QrSolvesSystemsTooLargeForOneCallOfTheVendor) {
  const Context context = Context::gpu();
  DenseMatrix<double> a(context, 3'000'000, 50);
  DenseMatrix<double> known(context, 50, 25);
  DenseMatrix<double> b(context, a.rows(), 25);
  DenseMatrix<double> x(context, 50, 25);
  a.set_random(1);
  known.set_random(2);
  a.multiply(known, b);
  const DenseQr qr(a);
  qr.solve(b, x);
  x.axpy(-1, known);
  EXPECT_LT(x.norm(), 1e-11 * known.norm());

  // b lies in the range of A, so it is the solution of least norm of Aᵀ y = Aᵀ b.
  DenseMatrix<double> y(context, a.rows(), 25);
  a.multiply(b, x, {.left = Form::transposed});
  qr.solve(x, y, Form::transposed);
  y.axpy(-1, b);
  EXPECT_LT(y.norm(), 1e-11 * b.norm());
}

TEST_F(DenseOnGpu, AHostReadWaitsForWorkOnTheUsersStreamAndMemory) {
  constexpr Index n = 2000;
  constexpr Index stride = n + 8;
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, stride * n * sizeof(double)), cudaSuccess);
  {
    const Context context = Context::gpu_on_stream(stream);
    auto a = DenseMatrix<double>::wrap(context, static_cast<double*>(memory), n, n, stride, Memory::device);
    DenseMatrix<double> ones(context, n, n);
    ones.set(1);
    a.set_zero();
    for (int round = 0; round < 20; ++round) ones.multiply(ones, a, {.beta = 1});
    EXPECT_EQ(cudaMemsetAsync(memory, 0, sizeof(double), stream), cudaSuccess);
    a.values_changed();
    const auto entries = a.host_read();
    EXPECT_EQ(entries(0, 0), 0);
    EXPECT_EQ(entries(1, 0), 20 * n);
    EXPECT_EQ(entries(n - 1, n - 1), 20 * n);
  }
  EXPECT_EQ(cudaFree(memory), cudaSuccess);  // It would fail if the matrix had freed it.
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

}  // namespace
}  // namespace resolvent::testing
