// What only a real GPU shows.

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "backend/gpu/runtime.hpp"
#include "resolvent/vector.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

using Doubles = std::vector<double>;
using detail::gpu::check;
using detail::gpu::Owned;

/// A user who has a stream and some device memory.
class VectorOnGpu : public ::testing::Test {
 protected:
  static constexpr std::size_t bytes = 3 * sizeof(double);

  void SetUp() override {
    if (list_gpus().empty()) GTEST_SKIP() << "there is no GPU";
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
    stream_.reset(created);
    void* allocated = nullptr;
    check(cudaMalloc(&allocated, bytes), "allocate memory");
    memory_.reset(allocated);
    check(cudaMemcpy(memory(), Doubles{1, 2, 3}.data(), bytes, cudaMemcpyDefault), "copy memory");
    check(cudaDeviceSynchronize(), "finish the work");
  }

  cudaStream_t stream() const { return stream_.get(); }
  double* memory() const { return static_cast<double*>(memory_.get()); }

  /// Holds the stream up first, so that whatever does not wait for it sees the old values.
  static void copy_late(double* target, const double* source, cudaStream_t on) {
    const auto pause = [](void* /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
    check(cudaLaunchHostFunc(on, pause, nullptr), "hold up a stream");
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, on), "copy memory");
  }

 private:
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<void*, cudaFree> memory_;
};

TEST_F(VectorOnGpu, AHostReadJustAfterAsynchronousWorkOnTheUsersStream) {
  for (cudaStream_t users : {stream(), cudaStream_t{nullptr}}) {
    const Context context = Context::gpu_on_stream(users);
    EXPECT_EQ(context.stream(), users);

    Vector<double> x(context, Doubles{9, 9, 9});
    copy_late(x.device_modify().data(), memory(), users);
    EXPECT_EQ(x.to_host(), (Doubles{1, 2, 3}));

    x.set(9);
    copy_late(x.device_modify().data(), memory(), users);
    x.scale(2);
    EXPECT_EQ(x.to_host(), (Doubles{2, 4, 6}));

    auto pinned = Vector<double>::pinned(context, 3);
    copy_late(pinned.host_modify().data(), memory(), users);
    EXPECT_EQ(pinned.to_host(), (Doubles{1, 2, 3}));
  }
}

TEST_F(VectorOnGpu, AHostReadJustAfterAnAsynchronousWriteToWrappedMemory) {
  const Context context = Context::gpu_on_stream(stream());
  auto x = Vector<double>::wrap(context, memory(), 3, Memory::device);
  const Vector<double> news(context, Doubles{4, 5, 6});
  EXPECT_EQ(x.to_host(), (Doubles{1, 2, 3}));
  copy_late(memory(), news.device_read().data(), stream());
  x.values_changed();
  EXPECT_EQ(x.to_host(), (Doubles{4, 5, 6}));
}

TEST_F(VectorOnGpu, APointerOnTheWrongSideIsRefused) {
  const Context context = Context::gpu();
  double on_the_host = 0;
  EXPECT_EQ(refusal<InputError>([&] { Vector<double>::wrap(context, &on_the_host, 1, Memory::device); }),
            "a pointer given as device memory is on the host");
  EXPECT_EQ(refusal<InputError>([&] { Vector<double>::wrap(context, memory(), 3, Memory::host); }),
            "a pointer given as host memory is on the GPU");
}

TEST_F(VectorOnGpu, PinnedMemoryIsKnownToTheDriver) {
  const auto x = Vector<double>::pinned(Context::gpu(), 100'000);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, x.host_read().data()), "look up a pointer");
  EXPECT_EQ(attributes.type, cudaMemoryTypeHost);
}

TEST_F(VectorOnGpu, IndicesPastTwoToTheThirtyFirst) {
  constexpr Index size = (Index{1} << 31) + 5;
  if (list_gpus().front().memory_bytes < 6 * size) GTEST_SKIP() << "the GPU is too small";
  const Context context = Context::gpu();
  Vector<float> x(context, size);
  const IndexList last(context, std::vector{size - 1});
  x.set(1);
  x.set_values(last, std::vector{-3.0F});
  x.shift(-1);
  x.abs();
  EXPECT_EQ(x.max().index, size - 1);
  EXPECT_EQ(x.norm(), 4);
  EXPECT_EQ(x.get_values(last), std::vector{4.0F});
  EXPECT_EQ(x.view(size - 2, 2).to_host(), (std::vector{0.0F, 4.0F}));
}

}  // namespace
}  // namespace resolvent::testing
