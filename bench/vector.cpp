// Each vector operation's bandwidth, beside a copy's and cuBLAS's; and the latency of a small dot.

#include "resolvent/vector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <string>

#include "timing.hpp"

#if RESOLVENT_HAS_GPU
#include "backend/gpu/runtime.hpp"
#include "cuda_status.hpp"
#endif

namespace resolvent::bench {
namespace {

constexpr double batch_seconds = 0.004;
constexpr Index small_size = 1000;

struct Rate {
  std::string operation;
  double bytes_per_second;
};

/// The bytes are those that the log counts: each operand once.
double bandwidth(const Context& context, const std::function<void()>& work) {
  context.start_log();
  work();
  const double bytes = context.stop_log().total.bytes;
  return bytes / seconds_per_call(context, work, batch_seconds);
}

/// On vectors of `bytes` bytes; those of a multi-vector operation are an eighth as long.
template <class T>
std::vector<Rate> measure(const Context& context, Index bytes, const IndexList& list) {
  const Index n = bytes / Index{sizeof(T)};
  Vector<T> w(context, n);
  Vector<T> x(context, n);
  Vector<T> y(context, n);
  x.set_random(1);
  y.set_random(2);
  std::vector<Rate> rates;
  const auto time = [&](std::string operation, const std::function<void()>& work) {
    w.set_random(3);
    rates.push_back({std::move(operation), bandwidth(context, work)});
  };

  // Repeated calls must neither overflow nor vanish.
  const T a = -0.999F;
  const T b = 0.5;
  time("set", [&] { w.set(a); });
  time("set_random", [&] { w.set_random(4); });
  time("copy_from", [&] { w.copy_from(x); });
  time("swap_values", [&] { w.swap_values(x); });
  time("scale", [&] { w.scale(a); });
  time("axpy", [&] { w.axpy(a, x); });
  time("aypx", [&] { w.aypx(b, x); });
  time("axpby", [&] { w.axpby(a, x, b); });
  time("waxpy", [&] { w.waxpy(a, x, y); });
  time("axpbypcz", [&] { w.axpbypcz(a, x, b, y, b); });
  time("pointwise_multiply", [&] { w.pointwise_multiply(x, y); });
  time("pointwise_divide", [&] { w.pointwise_divide(x, y); });
  time("shift", [&] { w.shift(a); });
  time("conjugate", [&] { w.conjugate(); });
  time("abs", [&] { w.abs(); });
  time("reciprocal", [&] { w.reciprocal(); });
  time("sum", [&] { x.sum(); });
  time("min", [&] { x.min(); });
  time("max", [&] { x.max(); });
  time("norm", [&] { x.norm(); });
  time("norm_1", [&] { x.norm_1(); });
  time("norm_infinity", [&] { x.norm_infinity(); });
  time("norms_1_and_2", [&] { x.norms_1_and_2(); });
  time("dot", [&] { dot(x, y); });
  time("dot_unconjugated", [&] { dot_unconjugated(x, y); });
  time("dot_and_norm", [&] { dot_and_norm(x, y); });

  std::vector<Vector<T>> parts;
  for (Index k = 0; k < 16; ++k) parts.push_back((k < 8 ? x : y).view(k % 8 * (n / 8), n / 8));
  Vector<T> part = w.view(0, n / 8);
  for (const int count : {2, 4, 5, 8, 9, 16}) {
    const auto xs = std::span(parts).first(count);
    const std::vector alphas(count, a);
    time(fmt::format("multi_axpy of {}", count), [&] { part.multi_axpy(alphas, xs); });
    time(fmt::format("multi_dot of {}", count), [&] { multi_dot(xs, part); });
  }

  Vector<T> listed = w.view(0, list.size());
  time("gather, in order", [&] { listed.gather(x, list); });
  time("scatter, in order", [&] { x.scatter(listed, list); });
  time("scatter_add, in order", [&] { x.scatter_add(listed, list); });
  return rates;
}

/// Consecutive indices: scattered ones would measure the memory's sector size, and not the kernel.
IndexList consecutive(const Context& context, Index size) {
  Array<Index> indices(context, size);
  {
    const auto entries = indices.host_overwrite();
    std::iota(entries.begin(), entries.end(), Index{0});
  }
  return IndexList(std::move(indices));
}

std::string cell(double rate, double copy) {
  return rate > 0 ? fmt::format("{:>10.1f} {:>4.0f}%", rate / 1e9, 100 * rate / copy)
                  : fmt::format("{:>16}", "-");
}

void print_bandwidths(const Context& context, Index bytes, double copy) {
  const IndexList list = consecutive(context, bytes / 32);
  const std::array columns{measure<float>(context, bytes, list), measure<double>(context, bytes, list),
                           measure<std::complex<float>>(context, bytes, list),
                           measure<std::complex<double>>(context, bytes, list)};
  fmt::print("{:<22}{:>16}{:>16}{:>16}{:>16}\n", "GB/s, share of copy", "float", "double", "complex float",
             "complex double");
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    fmt::print("{:<22}", columns[0][row].operation);
    for (const auto& column : columns) fmt::print("{}", cell(column[row].bytes_per_second, copy));
    fmt::print("\n");
  }
}

void print_latency(const Context& context) {
  Vector<double> x(context, small_size);
  Vector<double> y(context, small_size);
  x.set_random(1);
  y.set_random(2);
  fmt::print("dot of {} doubles, to the host: {:.1f} µs\n", small_size,
             1e6 * seconds_per_call(
                       context, [&] { dot(x, y); }, 0.05));
}

#if RESOLVENT_HAS_GPU
void print_cublas(const Context& context, Index bytes, double copy) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  const detail::gpu::Owned<cublasHandle_t, cublasDestroy> owner(handle);
  check(cublasSetStream(handle, static_cast<cudaStream_t>(context.stream())));

  const auto n = static_cast<int>(bytes / sizeof(double));
  Vector<double> x_vector(context, n);
  Vector<double> y_vector(context, n);
  x_vector.set_random(1);
  y_vector.set_random(2);
  const auto x = x_vector.device_read();
  const auto y = y_vector.device_modify();
  const double alpha = -0.999;
  double result = 0;
  const auto time = [&](const char* name, double passes, const std::function<cublasStatus_t()>& call) {
    const double seconds = seconds_per_call(
        context, [&] { check(call()); }, batch_seconds);
    fmt::print("{:<38}{}\n", name, cell(passes * static_cast<double>(bytes) / seconds, copy));
  };
  const auto dot_of = [&](int size) { return cublasDdot(handle, size, x.data(), 1, y.data(), 1, &result); };
  time("cuBLAS axpy", 3, [&] { return cublasDaxpy(handle, n, &alpha, x.data(), 1, y.data(), 1); });
  time("cuBLAS dot", 2, [&] { return dot_of(n); });
  time("cuBLAS nrm2", 1, [&] { return cublasDnrm2(handle, n, x.data(), 1, &result); });
  fmt::print("cuBLAS dot of {} doubles, to the host: {:.1f} µs\n", small_size,
             1e6 * seconds_per_call(
                       context, [&] { check(dot_of(small_size)); }, 0.05));
}
#endif

void run(const Context& context) {
  const Index bytes = Index{sizeof(double)} << (context.device() == Device::gpu ? 28 : 23);
  const double copy = copy_bandwidth(context);
  fmt::print("{}: vectors of {} MiB; a copy moves {:.1f} GB/s\n", context.description(), bytes >> 20,
             copy / 1e9);
  print_bandwidths(context, bytes, copy);
#if RESOLVENT_HAS_GPU
  if (context.device() == Device::gpu) print_cublas(context, bytes, copy);
#endif
  print_latency(context);
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  const std::string_view device = argc == 3 && std::string_view(argv[1]) == "--device" ? argv[2] : "";
  if (argc > 1 && device != "cpu" && device != "gpu") {
    fmt::print(stderr, "usage: bench_vector [--device cpu|gpu]\n");
    return 2;
  }
  resolvent::bench::run(device == "cpu" ? resolvent::Context::cpu() : resolvent::Context::gpu());
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_vector: {}\n", error.what());
  return 1;
}
