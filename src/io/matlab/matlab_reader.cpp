#include "io/matlab/matlab_reader.hpp"

#include <fmt/core.h>
#include <matio.h>
#include <pthread.h>

#include <memory>
#include <mutex>

#include "io/format_libraries.hpp"
#include "io/matlab/matlab_elements.hpp"
#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

std::recursive_mutex matio_turn;  // HDF5 is usually built for one thread.

// A fork() waits for the turn to end. The child's thread has another identity, so it could not unlock the
// mutex.
[[maybe_unused]] const int matio_fork_handler = pthread_atfork(
    [] { matio_turn.lock(); }, [] { matio_turn.unlock(); }, [] { std::construct_at(&matio_turn); });

// The header ends with the version and two letters, both in the writer's byte order.
bool has_matlab_version(std::string_view bytes, char version) {
  const std::string_view header = bytes.substr(0, matlab_header_bytes);
  return std::ssize(header) == matlab_header_bytes &&
         (header.ends_with(std::string{'\0', version, 'I', 'M'}) ||
          header.ends_with(std::string{version, '\0', 'M', 'I'}));
}

// Adds a variable, or the fields of a struct, to a list.
class MatlabWalk {
 public:
  MatlabWalk(const InputStream& input, mat_t* file) : input_(input), file_(file) {}

  void add(const std::shared_ptr<matvar_t>& variable, const std::string& name, int depth = 0) {
    constexpr int deepest = 8;
    const bool is_matrix = variable->rank == 2 && variable->dims != nullptr;
    if (variable->class_type == MAT_C_STRUCT && is_matrix && variable->dims[0] == 1 &&
        variable->dims[1] == 1 && variable->data != nullptr && depth < deepest) {
      char* const* names = RV_MATIO(Mat_VarGetStructFieldnames)(variable.get());
      for (unsigned k = 0; k < RV_MATIO(Mat_VarGetNumberOfFields)(variable.get()); ++k) {
        matvar_t* field = RV_MATIO(Mat_VarGetStructFieldByIndex)(variable.get(), k, 0);
        if (field == nullptr || names == nullptr || names[k] == nullptr)
          throw BadData(fmt::format("the struct {} is damaged", printable(name)));
        add({variable, field}, name + "." + names[k], depth + 1);
      }
      return;
    }
    try {
      variables.push_back(
          variable->class_type == MAT_C_CHAR   ? ArrayObject{.obstacle = "text"}
          : variable->class_type == MAT_C_CELL ? ArrayObject{.obstacle = "a cell array"}
          : variable->class_type < MAT_C_SPARSE || variable->class_type > MAT_C_UINT64
              ? ArrayObject{.obstacle = "a struct array or an object"}
          : is_matrix ? read_matrix(variable)
                      : ArrayObject{.obstacle = fmt::format("an array of {} dimensions", variable->rank)});
    } catch (const BadData& error) {
      throw BadData(fmt::format("{}: {}", printable(name), error.what()));
    }
    variables.back().name = name;
  }

  std::vector<ArrayObject> variables;

 private:
  ArrayObject read_matrix(const std::shared_ptr<matvar_t>& variable) {
    const auto rows = static_cast<Index>(variable->dims[0]);
    const auto cols = static_cast<Index>(variable->dims[1]);
    const bool is_sparse = variable->class_type == MAT_C_SPARSE;
    check_extents(rows, cols);
    // matio allocates what the sizes claim, and a value takes a byte or more in the file.
    check_expansion(input_, is_sparse ? cols : rows * cols);
    check_expansion(input_, claimed_ += is_sparse ? cols : rows * cols);
    if ((is_sparse || rows * cols > 0) &&
        RV_MATIO(Mat_VarReadDataAll)(file_, variable.get()) != MATIO_E_NO_ERROR)
      throw BadData("matio cannot read the values: the file is damaged");

    const bool is_single = variable->class_type == MAT_C_SINGLE;
    ArrayObject object{
        .info = {.format = FileFormat::matlab,
                 .scalar = variable->isComplex != 0 ? (is_single ? ScalarType::c64 : ScalarType::c128)
                                                    : (is_single ? ScalarType::f32 : ScalarType::f64)},
        .layout = is_sparse ? ArrayLayout::csc : ArrayLayout::column_major};
    if (is_sparse) {
      view_sparse(variable, object);
    } else {
      object.values = view_values(variable, variable->data, rows * cols);
      if (variable->nbytes < static_cast<std::size_t>(rows * cols * object.values.stride))
        throw BadData("there are too few values");
      // Octave labels a sparse logical matrix as a dense one, so matio takes its indices for values.
      for (Index k = 0; variable->isLogical != 0 && k < object.values.count; ++k) {
        if (object.values[k] > 1) return {.obstacle = "a logical array with values other than 0 and 1"};
      }
    }
    set_shape(object, rows, cols);
    return object;
  }

  // The arrays may have room for more entries than the last pointer counts.
  static void view_sparse(const std::shared_ptr<matvar_t>& variable, ArrayObject& object) {
    const auto* csc = static_cast<const mat_sparse_t*>(variable->data);
    if (csc == nullptr || csc->jc == nullptr || csc->njc == 0)
      throw BadData("the column pointers are missing");
    const auto view = [&](const auto* indices, Index count) {
      return NumberArray{.load = number_loader(NumberKind::unsigned_integer, sizeof *indices),
                         .count = count,
                         .stride = sizeof *indices,
                         .real = reinterpret_cast<const char*>(indices),
                         .owner = variable};
    };
    const auto entries = csc->jc[csc->njc - 1];
    if (entries > csc->nir || entries > csc->ndata || (entries > 0 && csc->ir == nullptr))
      throw BadData("the column pointers count more entries than there are");
    object.pointers = view(csc->jc, csc->njc);
    object.indices = view(csc->ir, entries);
    object.values = view_values(variable, csc->data, entries);
  }

  static NumberArray view_values(const std::shared_ptr<matvar_t>& variable, const void* data, Index count) {
    if (count == 0) return {};
    const matio_types type = variable->data_type;
    const bool is_signed =
        type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
    const NumberKind kind = type == MAT_T_SINGLE || type == MAT_T_DOUBLE ? NumberKind::floating_point
                            : is_signed                                  ? NumberKind::signed_integer
                                                                         : NumberKind::unsigned_integer;
    const auto bytes = static_cast<Index>(RV_MATIO(Mat_SizeOf)(type));
    const auto* parts = variable->isComplex != 0 ? static_cast<const mat_complex_split_t*>(data) : nullptr;
    NumberArray values{.load = number_loader(kind, bytes),
                       .count = count,
                       .stride = bytes,
                       .real = static_cast<const char*>(parts != nullptr ? parts->Re : data),
                       .imaginary = static_cast<const char*>(parts != nullptr ? parts->Im : nullptr),
                       .owner = variable};
    if (values.load == nullptr || values.real == nullptr) throw BadData("the values are missing");
    return values;
  }

  const InputStream& input_;
  mat_t* file_;
  Index claimed_ = 0;
};

}  // namespace

bool starts_with_matlab_header(std::string_view bytes) {
  return has_matlab_version(bytes, 1) || has_matlab_version(bytes, 2);
}

std::vector<ArrayObject> read_matlab_variables(InputStream& input) {
  const bool is_hdf5 = has_matlab_version(input.peek(matlab_header_bytes), 2);
  if (is_hdf5 && !input.is_seekable())
    throw BadData("a MAT-file of version 7.3 cannot be read gzipped, from a pipe or from an archive");
  const Index declared = is_hdf5 ? 0 : count_matlab_elements(input);
  // This may call the program's progress function, which must not hold up a fork().
  const std::string path = input.path_for_library();

  const std::lock_guard lock(matio_turn);
  // HDF5 prints its errors unless matio is given a log.
  if (is_hdf5) RV_MATIO(Mat_LogInitFunc)("resolvent", [](int /*level*/, auto* /*message*/) {});
  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(RV_MATIO(Mat_Open)(path.c_str(), MAT_ACC_RDONLY),
                                                     RV_MATIO(Mat_Close));
  if (!file) throw BadData("matio cannot open the MAT-file: it is cut off or damaged");

  MatlabWalk walk(input, file.get());
  Index found = 0;
  for (; matvar_t* next = RV_MATIO(Mat_VarReadNextInfo)(file.get()); ++found) {
    const std::shared_ptr<matvar_t> variable(next, [release = RV_MATIO(Mat_VarFree)](matvar_t* unused) {
      const std::lock_guard turn(matio_turn);
      release(unused);
    });
    // MATLAB keeps the data of its objects in a variable with no name.
    if (next->name != nullptr && *next->name != '\0') walk.add(variable, next->name);
  }
  // matio shows a file that HDF5 cannot open as one with no variables.
  if (is_hdf5 && found == 0) throw BadData("the MAT-file is empty, cut off or damaged");
  if (found < declared)
    throw BadData(fmt::format("matio cannot read variable {}: the file is damaged", found + 1));
  return std::move(walk.variables);
}

}  // namespace resolvent::detail
