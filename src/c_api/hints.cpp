// What the user tells a solver about the problem.

#include <algorithm>
#include <sstream>

#include "c_api/handles.hpp"
#include "c_api/vectors.hpp"

namespace resolvent::c_api {

namespace {

std::vector<Field> fields_of(Index count, const int64_t* sizes, const int64_t* unknowns, const char* names,
                             Index own_unknowns) {
  std::vector<Field> fields(checked_count(count));
  std::istringstream words(text_or_empty(names));
  if (names != nullptr && std::ranges::count(std::string_view(names), ',') + 1 != count)
    throw InputError(
        fmt::format("names is '{}', but must be {} words with commas between them", names, count));
  Index listed = 0;
  for (Index k = 0; k < count; ++k) {
    const Index size = required(sizes, "sizes")[k];
    if (size < 0) throw InputError(fmt::format("sizes[{}] is {}, which is negative", k, size));
    if (size > own_unknowns - listed)
      throw InputError(
          fmt::format("the sizes add up to more than the {} unknowns of this rank", own_unknowns));
    std::string& name = fields[k].name;
    std::getline(words >> std::ws, name, ',');
    name.erase(name.find_last_not_of(' ') + 1);
    if (size > 0)
      fields[k].unknowns.assign(required(unknowns, "unknowns") + listed, unknowns + listed + size);
    listed += size;
  }
  return fields;
}

void require_axes(Index axes) {
  if (axes != 2 && axes != 3) throw InputError(fmt::format("axes is {}, not 2 or 3", axes));
}

/// Collective.
RowLayout node_layout(const Shape& shape, Index axes) {
  return shape.owner.together([&] {
    require_axes(axes);
    const Index unknowns = shape.cols.local_rows();
    if (unknowns % axes != 0)
      throw InputError(fmt::format("{} unknowns are not whole nodes of {} displacements", unknowns, axes));
    return RowLayout::from_local_rows(shape.owner.context, unknowns / axes);
  });
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_solver_set_null_space(resolvent_solver* solver, int64_t count, const void* vectors,
                                                 resolvent_memory memory) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    typed.set_null_space(split_vectors<T>(shape.owner, "vectors", vectors, shape.cols, count, memory));
  });
}

resolvent_status resolvent_solver_set_null_spaces(resolvent_solver* solver, int64_t count,
                                                  const void* vectors, int64_t adjoint_count,
                                                  const void* adjoint_vectors, resolvent_memory memory) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    const auto basis = split_vectors<T>(shape.owner, "vectors", vectors, shape.cols, count, memory);
    typed.set_null_space(basis, split_vectors<T>(shape.owner, "adjoint_vectors", adjoint_vectors, shape.rows,
                                                 adjoint_count, memory));
  });
}

resolvent_status resolvent_solver_set_near_null_space(resolvent_solver* solver, int64_t count,
                                                      const void* vectors, resolvent_memory memory) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    typed.set_near_null_space(split_vectors<T>(shape.owner, "vectors", vectors, shape.cols, count, memory));
  });
}

resolvent_status resolvent_solver_set_coordinates(resolvent_solver* solver, int64_t axes,
                                                  const void* coordinates, resolvent_memory memory) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    typed.set_coordinates(
        split_vectors<T>(shape.owner, "coordinates", coordinates, node_layout(shape, axes), axes, memory));
  });
}

resolvent_status resolvent_solver_set_fields(resolvent_solver* solver, int64_t count, const int64_t* sizes,
                                             const int64_t* unknowns, const char* names) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& shape) {
    typed.set_fields(shape.owner.together(
        [&] { return fields_of(count, sizes, unknowns, names, shape.cols.local_rows()); }));
  });
}

resolvent_status resolvent_solver_set_discrete_gradient(resolvent_solver* solver,
                                                        const resolvent_matrix* gradient, int64_t axes,
                                                        const void* coordinates, resolvent_memory memory) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    const auto& matrix = matrix_for<T>(shape, gradient, "gradient");
    shape.owner.together([&] { require_axes(axes); });
    typed.set_discrete_gradient(matrix, split_vectors<T>(shape.owner, "coordinates", coordinates,
                                                         gradient->shape.cols, axes, memory));
  });
}

resolvent_status resolvent_solver_set_schur_matrix(resolvent_solver* solver, const resolvent_matrix* matrix,
                                                   const char* prefix) {
  return with_solver(__func__, solver, [&]<class T>(resolvent::Solver<T>& typed, const Shape& shape) {
    typed.set_schur_matrix(matrix_for<T>(shape, matrix, "matrix"), text_or_empty(prefix));
  });
}

resolvent_status resolvent_solver_set_block_sizes(resolvent_solver* solver, int64_t count,
                                                  const int64_t* sizes) {
  return with_solver(__func__, solver, [&](auto& typed, const Shape& shape) {
    typed.set_block_sizes({sizes, shape.owner.together([&] { return checked_count(count); })});
  });
}
