#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <vector>

#include "resolvent/error.hpp"

namespace resolvent::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw DeviceError(cudaGetErrorString(status));
}

/// Copies of a host's array on the GPU, one after another.
template <class T>
class GpuArray {
 public:
  explicit GpuArray(const std::vector<T>& values, int copies = 1) : size_(values.size()) {
    T* data = nullptr;
    check(cudaMalloc(&data, copies * bytes()));
    data_.reset(data);
    for (int copy = 0; copy < copies; ++copy)
      check(cudaMemcpy(data + copy * size_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }

  T* data() { return data_.get(); }

  /// The first copy.
  std::vector<T> to_host() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data_.get(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t bytes() const { return size_ * sizeof(T); }

  std::size_t size_;
  std::unique_ptr<T, cudaError_t (*)(void*)> data_{nullptr, cudaFree};
};

}  // namespace resolvent::bench
