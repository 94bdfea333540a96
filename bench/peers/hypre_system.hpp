#pragma once

// A file's system in hypre's objects, which lie on the GPU if hypre was built for one. They last as long as
// the process.

#include <HYPRE.h>
#include <HYPRE_IJ_mv.h>
#include <HYPRE_parcsr_ls.h>

#include <algorithm>
#include <numeric>

#include "gpu_array.hpp"
#include "host_system.hpp"

namespace resolvent::bench {

#ifdef HYPRE_SEQUENTIAL
constexpr MPI_Comm hypre_ranks = 0;
#else
inline MPI_Comm hypre_ranks = MPI_COMM_SELF;
#endif

#ifdef HYPRE_USING_CUDA
template <class T>
using HypreArray = GpuArray<T>;
#else
template <class T>
struct HypreArray {
  explicit HypreArray(std::vector<T> given) : values(std::move(given)) {}

  T* data() { return values.data(); }
  std::vector<T> to_host() const { return values; }

  std::vector<T> values;
};
#endif

inline HypreArray<int> all_rows(int count) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return HypreArray<int>(rows);
}

inline HYPRE_ParCSRMatrix to_hypre(const HostMatrix<double>& a) {
  std::vector<int> lengths(a.rows);
  for (int row = 0; row < a.rows; ++row) lengths[row] = a.offsets[row + 1] - a.offsets[row];
  HYPRE_IJMatrix matrix = nullptr;
  HYPRE_IJMatrixCreate(hypre_ranks, 0, a.rows - 1, 0, a.cols - 1, &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(matrix);
  HYPRE_IJMatrixSetValues(matrix, a.rows, HypreArray<int>(lengths).data(), all_rows(a.rows).data(),
                          HypreArray<int>(a.columns).data(), HypreArray<double>(a.values).data());
  HYPRE_IJMatrixAssemble(matrix);
  void* object = nullptr;
  HYPRE_IJMatrixGetObject(matrix, &object);
  return static_cast<HYPRE_ParCSRMatrix>(object);
}

class HypreVector {
 public:
  explicit HypreVector(const std::vector<double>& values) : size_(static_cast<int>(values.size())) {
    HYPRE_IJVectorCreate(hypre_ranks, 0, size_ - 1, &vector_);
    HYPRE_IJVectorSetObjectType(vector_, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector_);
    HYPRE_IJVectorSetValues(vector_, size_, all_rows(size_).data(), HypreArray<double>(values).data());
    HYPRE_IJVectorAssemble(vector_);
  }

  HYPRE_ParVector object() const {
    void* object = nullptr;
    HYPRE_IJVectorGetObject(vector_, &object);
    return static_cast<HYPRE_ParVector>(object);
  }

  std::vector<double> to_host() const {
    HypreArray<double> values{std::vector<double>(size_)};
    HYPRE_IJVectorGetValues(vector_, size_, all_rows(size_).data(), values.data());
    return values.to_host();
  }

 private:
  int size_;
  HYPRE_IJVector vector_ = nullptr;
};

/// Stores a zero for each missing diagonal entry, as hypre needs. Returns 1 for those rows, and 0 for others.
inline std::vector<int> complete_diagonal(HostMatrix<double>& a) {
  const std::vector<int> offsets = a.offsets;
  const std::vector<int> columns = std::exchange(a.columns, {});
  const std::vector<double> values = std::exchange(a.values, {});
  std::vector<int> missing(a.rows);
  for (int row = 0; row < a.rows; ++row) {
    const auto first = columns.begin() + offsets[row];
    const auto last = columns.begin() + offsets[row + 1];
    if (std::find(first, last, row) == last) {
      missing[row] = 1;
      a.columns.push_back(row);
      a.values.push_back(0);
    }
    a.columns.insert(a.columns.end(), first, last);
    a.values.insert(a.values.end(), values.begin() + offsets[row], values.begin() + offsets[row + 1]);
    a.offsets[row + 1] = static_cast<int>(a.columns.size());
  }
  return missing;
}

struct HypreSystem {
  /// Edge elements have NAME.gradient.petsc and NAME.coordinates.petsc beside NAME.petsc.
  HypreSystem(const std::filesystem::path& path, int unknowns_per_node)
      : host(HostSystem<double>::read(path)), block_size(unknowns_per_node) {
    const auto beside = [&](const char* end) { return std::filesystem::path(path).replace_extension(end); };
    if (!std::filesystem::exists(beside(".gradient.petsc"))) return;
    const Context context = Context::cpu();
    gradient = to_hypre(HostMatrix<double>(read_sparse<double>(context, beside(".gradient.petsc"))));
    for (FileReader file(beside(".coordinates.petsc")); file.next();)
      axes.emplace_back(file.read_vector<double>(context).to_host());
  }

  HostSystem<double> host;
  int block_size;
  std::vector<int> is_constraint = complete_diagonal(host.a);
  HYPRE_ParCSRMatrix a = to_hypre(host.a);
  HypreVector b{host.b};
  HypreVector x{host.b};
  HYPRE_ParCSRMatrix gradient = nullptr;
  std::vector<HypreVector> axes;
};

}  // namespace resolvent::bench
