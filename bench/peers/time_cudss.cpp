// The phases of cuDSS, in ms, with its defaults and the matrix on the GPU. The second of two runs is warm.
//   time_cudss FILE spd|symmetric|general THREADING_LAYER [COPIES]
// THREADING_LAYER is the path of libcudss_mtlayer_gomp.so. COPIES makes a uniform batch of the system.

#include <cudss.h>

#include "gpu_array.hpp"
#include "host_system.hpp"
#include "trial.hpp"

namespace resolvent::bench {
namespace {

void check(cudssStatus_t status) {
  if (status != CUDSS_STATUS_SUCCESS)
    throw Error(fmt::format("cuDSS failed with status {}", static_cast<int>(status)));
}

cudssMatrixType_t kind_named(const std::string& name) {
  if (name == "spd") return CUDSS_MTYPE_SPD;
  if (name == "symmetric") return CUDSS_MTYPE_SYMMETRIC;
  if (name == "general") return CUDSS_MTYPE_GENERAL;
  throw InputError(name + " is none of spd, symmetric and general");
}

template <Scalar T>
class Problem {
 public:
  Problem(const std::string& path, const std::string& kind, const char* threading_layer, int copies)
      : system_(HostSystem<T>::read(path)), kind_(kind), copies_(copies) {
    const cudaDataType_t scalar = std::is_same_v<T, double> ? CUDA_R_64F : CUDA_C_64F;
    const int n = system_.a.rows;
    check(cudssCreate(&handle_));
    check(cudssSetThreadingLayer(handle_, threading_layer));
    check(cudssMatrixCreateCsr(&a_, n, n, system_.a.entries(), offsets_.data(), nullptr, columns_.data(),
                               values_.data(), CUDA_R_32I, CUDA_R_32I, scalar, kind_named(kind),
                               CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO));
    check(cudssMatrixCreateDn(&b_, n, 1, n, rhs_.data(), scalar, CUDSS_LAYOUT_COL_MAJOR));
    check(cudssMatrixCreateDn(&x_, n, 1, n, solution_.data(), scalar, CUDSS_LAYOUT_COL_MAJOR));
  }
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  ~Problem() {
    for (cudssMatrix_t matrix : {a_, b_, x_}) cudssMatrixDestroy(matrix);
    cudssDestroy(handle_);
  }

  void measure(const char* label) {
    cudssConfig_t config = nullptr;
    cudssData_t data = nullptr;
    check(cudssConfigCreate(&config));
    if (copies_ > 1) check(cudssConfigSet(config, CUDSS_CONFIG_UBATCH_SIZE, &copies_, sizeof copies_));
    check(cudssDataCreate(handle_, &data));
    const auto time = [&](int phase) {
      return milliseconds([&] { check(cudssExecute(handle_, phase, config, data, a_, x_, b_)); });
    };
    const auto read = [&]<class Value>(cudssDataParam_t parameter, Value value) {
      std::size_t written = 0;
      check(cudssDataGet(handle_, data, parameter, &value, sizeof value, &written));
      return value;
    };

    const double ordering = time(CUDSS_PHASE_REORDERING);
    const double symbolic = time(CUDSS_PHASE_SYMBOLIC_FACTORIZATION);
    const double factor = time(CUDSS_PHASE_FACTORIZATION);
    const double refactor = time(CUDSS_PHASE_REFACTORIZATION);
    double accurate_solve = time(CUDSS_PHASE_SOLVE);
    const double solve = time(CUDSS_PHASE_SOLVE);

    // Refinement is added only where the residual needs it.
    constexpr int most_steps = 8;
    int steps = 0;
    while (!(residual() <= tolerance) && steps < most_steps) {
      steps = std::max(1, 2 * steps);
      check(cudssConfigSet(config, CUDSS_CONFIG_IR_N_STEPS, &steps, sizeof steps));
      accurate_solve = time(CUDSS_PHASE_SOLVE);
    }
    fmt::print(
        "cudss {} [{}] {}: ordering {:.0f} symbolic {:.0f} factor {:.1f} refactor {:.1f} solve {:.2f} all "
        "{:.0f} "
        "refinements {} residual {:.1e} entries {} operations {} info {}\n",
        system_.name, kind_, label, ordering, symbolic, factor, refactor, solve,
        ordering + symbolic + factor + accurate_solve, steps, residual(), read(CUDSS_DATA_LU_NNZ, Index{}),
        read(CUDSS_DATA_FLOPS, Index{}), read(CUDSS_DATA_INFO, int{}));
    std::fflush(stdout);
    check(cudssDataDestroy(handle_, data));
    check(cudssConfigDestroy(config));
  }

 private:
  double residual() const { return system_.relative_residual(solution_.to_host().data()); }

  HostSystem<T> system_;
  std::string kind_;
  int copies_;
  GpuArray<int> offsets_{system_.a.offsets};
  GpuArray<int> columns_{system_.a.columns};
  GpuArray<T> values_{system_.a.values, copies_};
  GpuArray<T> rhs_{system_.b, copies_};
  GpuArray<T> solution_{system_.b, copies_};
  cudssHandle_t handle_ = nullptr;
  cudssMatrix_t a_ = nullptr;
  cudssMatrix_t b_ = nullptr;
  cudssMatrix_t x_ = nullptr;
};

template <Scalar T>
void measure_twice(int argc, char** argv) {
  const int copies = argc > 4 ? std::stoi(argv[4]) : 1;
  if (copies < 1) throw InputError("a batch has at least one copy");
  Problem<T> problem(argv[1], argv[2], argv[3], copies);
  problem.measure("cold");
  problem.measure("warm");
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  if (argc < 4) throw InputError("usage: time_cudss FILE spd|symmetric|general THREADING_LAYER [COPIES]");
  if (is_complex_type(FileReader(argv[1]).next().value().scalar)) {
    bench::measure_twice<std::complex<double>>(argc, argv);
  } else {
    bench::measure_twice<double>(argc, argv);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "time_cudss: {}\n", error.what());
  return 1;
}
