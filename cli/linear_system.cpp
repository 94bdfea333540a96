#include "linear_system.hpp"

#include <algorithm>
#include <functional>

#include "column_file.hpp"
#include "io/unpicked_variables.hpp"
#include "output/messages.hpp"
#include "ranks/collectives.hpp"
#include "resolvent/error.hpp"
#include "resolvent/exchange.hpp"
#include "same_file.hpp"

namespace resolvent::cli {

namespace {

std::optional<FileReader> open_if_named(const Context& context, const std::optional<std::string>& path,
                                        std::optional<ScalarType> scalar, StatusLine& status) {
  return path ? std::optional<FileReader>(std::in_place, context, *path, scalar, status.reading(*path))
              : std::nullopt;
}

// Only the first rank need have the files.
bool holds_on_first_rank(const Context& context, bool holds) {
  return holds_on_any_rank(context, is_first_rank() && holds);
}

// Whether the matrix and the right-hand side are in one file, and the parts that they name pass the test.
bool names_one_file_twice(const Context& context, const SolveRequest& request, const auto& test_parts) {
  if (!request.rhs) return false;
  const detail::InputName matrix(request.matrix);
  const detail::InputName rhs(*request.rhs);
  std::error_code ignored;
  const bool is_one_file =
      matrix.path == rhs.path || std::filesystem::equivalent(matrix.path, rhs.path, ignored);
  return holds_on_first_rank(context, is_one_file && test_parts(matrix.part, rhs.part));
}

// What is named for both is opened once, as it may be a pipe.
std::optional<std::string> rhs_to_open(const Context& context, const SolveRequest& request) {
  return names_one_file_twice(context, request, std::equal_to()) ? std::nullopt : request.rhs;
}

bool is_shaped_like(const ObjectInfo& object, const ObjectInfo& matrix) {
  return object.rows == matrix.rows && object.cols == matrix.cols && object.cols > 1;
}

// The matrix, or a copy of it, would give x = I.
void check_rhs_is_no_matrix(const Context& context, const SolveRequest& request, const ObjectInfo& matrix,
                            const std::vector<ObjectInfo>& rhs) {
  if (rhs.size() > 1 || !is_shaped_like(rhs[0], matrix)) return;
  const auto either_is_whole = [](const std::string& a, const std::string& b) {
    return a.empty() || b.empty();
  };
  const bool is_sparse = rhs[0].storage == Storage::sparse;
  if (!is_sparse && !names_one_file_twice(context, request, either_is_whole)) return;
  throw InputError(fmt::format(
      "{} is named for the right-hand side, but no vector follows its matrix; to solve for that matrix's {} "
      "columns, {}",
      *request.rhs, matrix.cols, is_sparse ? "save it as a dense array" : "name both as FILE:NAME"));
}

// Only in a PETSc file is each of several vectors a column. Other formats give a matrix and what belongs to
// it.
bool is_in_petsc_file(const ObjectInfo& object) { return object.format == FileFormat::petsc_binary; }

bool has_vectors_next(const FileReader& file) { return file.next() && holds_columns(*file.next()); }

void check_rhs_shape(const std::string& path, const ObjectInfo& rhs, Index matrix_rows, Form form) {
  if (columns_given(rhs, matrix_rows) > 0) return;
  const bool may_have_header = rhs.format == FileFormat::number_list && rhs.rows == matrix_rows + 1;
  throw InputError(fmt::format(
      "{}: the right-hand side is {} x {}, but it needs the {}matrix's {} rows, and a column or more{}", path,
      rhs.rows, rhs.cols, form == Form::plain ? "" : "transposed ", matrix_rows,
      may_have_header ? "; if its first line is a header, remove that" : ""));
}

// A PETSc file may hold coordinates as one vector an axis.
std::size_t objects_of_hints(const SolveRequest& request, const FileReader& file) {
  const std::vector<ObjectInfo> objects = file.objects_left();
  const auto is_an_axis = [&](const ObjectInfo& object) {
    return is_in_petsc_file(object) && holds_columns(object) && object.cols == 1 &&
           object.rows == objects[0].rows;
  };
  return request.coordinates && std::ranges::all_of(objects, is_an_axis) ? objects.size() : 1;
}

ObjectInfo shape_of_hints(const SolveRequest& request, const FileReader& file) {
  ObjectInfo shape = *file.next();
  shape.cols *= static_cast<Index>(objects_of_hints(request, file));
  return shape;
}

void check_hints_shape(const SolveRequest& request, const ObjectInfo& hints, Index unknowns) {
  if (request.coordinates && (hints.cols < 2 || hints.cols > 3 || hints.rows * hints.cols != unknowns)) {
    throw InputError(
        fmt::format("{}: the coordinates are {} x {}, but need a row for each node, 2 or 3 columns, and "
                    "as many entries as the matrix's {} unknowns",
                    *request.coordinates, hints.rows, hints.cols, unknowns));
  }
  if (request.near_null_space && (hints.rows != unknowns || hints.cols == 0)) {
    throw InputError(
        fmt::format("{}: the near null space is {} x {}, but needs a row for each of the matrix's {} "
                    "unknowns, and a column or more",
                    *request.near_null_space, hints.rows, hints.cols, unknowns));
  }
}

// Each rank gets the nodes whose unknowns it owns.
template <Scalar T>
DenseMatrix<T> beside_their_unknowns(const DenseMatrix<T>& coordinates) {
  const Context& context = coordinates.context();
  const RowLayout unknowns = RowLayout::even(context, coordinates.rows() * coordinates.cols());
  return redistribute(coordinates,
                      RowLayout::from_local_rows(context, unknowns.local_rows() / coordinates.cols()));
}

template <template <Scalar> class Matrix, Scalar T>
DenseMatrix<T> times_ones(const Matrix<T>& matrix, const ObjectInfo& shape, Form form) {
  Vector<T> ones(matrix.context(), shape.cols);
  ones.set(T{1});
  DenseMatrix<T> product(matrix.context(), shape.rows, 1);
  Vector<T> column = product.column(0);
  matrix.multiply(ones, column, {.form = form});
  return product;
}

// FILE:NAME gives the matrix alone, though the file may hold its right-hand side too.
void report_unpicked_right_hand_side(const std::string& matrix, Index rows) {
  const std::vector<std::string> names = detail::right_hand_sides_beside(matrix, rows);
  if (names.empty()) return;
  print_warning(
      fmt::format("{0} is passed over, and the right-hand side is A times ones; to use it, run \"resolvent "
                  "solve {1} {0}\"",
                  names.front(), matrix));
}

}  // namespace

SystemFiles::SystemFiles(const Context& context, const SolveRequest& request, StatusLine& status)
    : request_(request),
      status_(status),
      matrix_(context, request.matrix, request.file_scalar, status.reading(request.matrix)),
      rhs_(open_if_named(context, rhs_to_open(context, request), request.file_scalar, status)),
      guess_(open_if_named(context, request.guess, request.file_scalar, status)),
      hints_(open_if_named(context, request.coordinates ? request.coordinates : request.near_null_space,
                           request.file_scalar, status)),
      schur_matrix_(open_if_named(context, request.schur_matrix, request.file_scalar, status)) {
  if (hints_) check_hints_shape(request, shape_of_hints(request, *hints_), matrix_.next()->cols);
  if (rhs_) check_rhs_is_no_matrix(context, request, *matrix_.next(), rhs_->objects_left());
  if (request.edge_mesh) edge_mesh_.emplace(context, request, matrix_.next()->cols, status);
  rhs_objects_ = select_rhs();
  output_replaces_guess_ = request.output && request.guess &&
                           holds_on_first_rank(context, would_replace(*request.output, *request.guess));
}

ObjectInfo SystemFiles::system_shape() const {
  ObjectInfo shape = *matrix_.next();
  if (request_.form != Form::plain) std::swap(shape.rows, shape.cols);
  return shape;
}

// In a whole system's file, b is the object after the matrix. In a file of vectors each is a right-hand side,
// unless the second is to be the initial guess.
SystemFiles::Selection SystemFiles::select_rhs() const {
  const ObjectInfo matrix = *matrix_.next();
  const std::vector<ObjectInfo> objects = rhs_file().objects_left();
  const std::string& path = rhs_ ? *request_.rhs : request_.matrix;
  const bool starts_with_vectors = std::ranges::all_of(objects, is_in_petsc_file) &&
                                   holds_columns(objects[0]) && !is_shaped_like(objects[0], matrix);
  const bool is_system = !rhs_ || (objects.size() > 1 && !starts_with_vectors);
  if (is_system && (objects.size() == 1 || !holds_columns(objects[1]))) {
    if (!request_.rhs) return {};
    throw InputError(*request_.rhs + " is named for the right-hand side, but no vector follows its matrix");
  }
  const bool guess_follows = !guess_ && request_.options.use_initial_guess;
  Selection selection{.passed_over = is_system ? 1U : 0U,
                      .count = is_system || guess_follows ? 1 : objects.size()};
  for (const ObjectInfo& object : std::span(objects).subspan(selection.passed_over, selection.count)) {
    check_rhs_shape(path, object, system_shape().rows, request_.form);
    selection.columns += columns_given(object, system_shape().rows);
  }
  return selection;
}

ScalarType SystemFiles::scalar_type() const {
  std::vector<ObjectInfo> objects = rhs_file().objects_left();
  objects.resize(rhs_objects_.passed_over + rhs_objects_.count);
  objects.push_back(*matrix_.next());
  const bool single = std::ranges::all_of(objects, is_single_precision, &ObjectInfo::scalar);
  for (const ObjectInfo& guess : guess_ ? guess_->objects_left() : std::vector<ObjectInfo>())
    objects.push_back(guess);
  const bool complex = std::ranges::any_of(objects, is_complex_type, &ObjectInfo::scalar);
  if (single) return complex ? ScalarType::c64 : ScalarType::f32;
  return complex ? ScalarType::c128 : ScalarType::f64;
}

double SystemFiles::multiply_adds_in_a_product() const {
  const ObjectInfo matrix = *matrix_.next();
  const double triangles = matrix.symmetry == Symmetry::general ? 1 : 2;
  return triangles * static_cast<double>(matrix.stored_entries) *
         static_cast<double>(std::max<Index>(rhs_objects_.columns, 1));
}

std::optional<std::string> SystemFiles::obstacle_to_splitting(const Context& context) const {
  if (!context.is_distributed()) return {};
  if (is_for_direct_solve()) return "a dense matrix is factorised whole";
  if (!request_.coordinates) return {};
  const RowLayout unknowns = RowLayout::even(context, matrix_.next()->cols);
  for (int rank = 1; rank < context.ranks(); ++rank) {
    if (unknowns.first_row_of(rank) % shape_of_hints(request_, *hints_).cols != 0)
      return "there are too few nodes to split";
  }
  return {};
}

// A table that is not square is no matrix, and read_sparse says so.
bool SystemFiles::is_for_direct_solve() const {
  const ObjectInfo matrix = *matrix_.next();
  return matrix.storage == Storage::dense &&
         (matrix.format != FileFormat::number_list || matrix.rows == matrix.cols) &&
         allows_direct_solve(request_.options);
}

template <Scalar T>
LinearSystem<T> SystemFiles::read(const Context& context) && {
  using Matrix = typename LinearSystem<T>::Matrix;
  const ObjectInfo shape = system_shape();
  Matrix matrix = is_for_direct_solve() ? Matrix(matrix_.read_dense<T>(context))
                                        : Matrix(matrix_.read_sparse<T>(context));

  if (rhs_ && rhs_objects_.passed_over > 0) rhs_->read_sparse<T>(context);
  const bool has_rhs = rhs_objects_.count > 0;
  DenseMatrix<T> rhs =
      has_rhs ? read_columns<T>(context, rhs_ ? *rhs_ : matrix_, rhs_objects_.count, shape.rows)
              : std::visit([&](const auto& a) { return times_ones(a, shape, request_.form); }, matrix);
  std::optional<DenseMatrix<T>> guess = read_guess<T>(context, shape.cols, rhs.cols());
  std::optional<DenseMatrix<T>> hints;
  if (hints_)
    hints = read_columns<T>(context, *hints_, objects_of_hints(request_, *hints_), hints_->next()->rows);
  if (request_.coordinates && context.is_distributed()) hints = beside_their_unknowns(*hints);
  std::optional<EdgeMesh<T>> edge_mesh;
  if (edge_mesh_) edge_mesh = edge_mesh_->read<T>(context);
  std::optional<SparseMatrix<T>> schur_matrix;
  if (schur_matrix_) schur_matrix = schur_matrix_->read_sparse<T>(context);

  status_.clear();
  print_warnings(matrix_);
  for (const auto* file : {&rhs_, &guess_, &hints_, &schur_matrix_}) {
    if (*file) print_warnings(**file);
  }
  report_unread_objects();
  if (!has_rhs && context.rank() == 0) report_unpicked_right_hand_side(request_.matrix, shape.rows);
  return {
      .matrix = std::move(matrix),
      .rhs = std::move(rhs),
      .guess = std::move(guess),
      .hints = std::move(hints),
      .rhs_source = request_.rhs.value_or(has_rhs                          ? "from the matrix's file"
                                          : request_.form == Form::plain   ? "A times ones"
                                          : request_.form == Form::adjoint ? "the adjoint of A times ones"
                                                                           : "the transpose of A times ones"),
      .edge_mesh = std::move(edge_mesh),
      .schur_matrix = std::move(schur_matrix)};
}

// A Harwell-Boeing file declares that its further vectors are guesses.
void SystemFiles::report_unread_objects() const {
  const auto report = [](const FileReader& file, const std::string& path) {
    if (!file.next() || file.next()->format == FileFormat::harwell_boeing) return;
    const std::size_t count = file.objects_left().size();
    print_warning(fmt::format("{}: {} further object{} not used", path, count, count == 1 ? " is" : "s are"));
  };
  report(rhs_file(), request_.rhs.value_or(request_.matrix));
  if (guess_) report(*guess_, *request_.guess);
  if (hints_) report(*hints_, request_.coordinates ? *request_.coordinates : *request_.near_null_space);
}

template <Scalar T>
std::optional<DenseMatrix<T>> SystemFiles::read_guess(const Context& context, Index rows, Index cols) {
  if (!guess_ && !request_.options.use_initial_guess) return std::nullopt;
  FileReader& file = guess_ ? *guess_ : rhs_ ? *rhs_ : matrix_;
  const std::string path = request_.guess.value_or(request_.rhs.value_or(request_.matrix));
  if (!guess_ && !has_vectors_next(file)) {
    throw InputError(fmt::format(
        "-ksp_initial_guess_nonzero needs --guess FILE, as no vector follows the right-hand side in {}",
        path));
  }
  std::size_t count = 0;
  Index found = 0;
  for (const ObjectInfo& object : file.objects_left()) {
    if (found >= cols || columns_given(object, rows) == 0) break;
    found += columns_given(object, rows);
    ++count;
    if (!is_in_petsc_file(object)) break;
  }
  if (found != cols) {
    throw InputError(fmt::format("{}: the initial guess is {} x {}, but the solution is {} x {}", path,
                                 found > 0 ? rows : file.next()->rows, found > 0 ? found : file.next()->cols,
                                 rows, cols));
  }
  DenseMatrix<T> guess = read_columns<T>(context, file, count, rows);
  if (output_replaces_guess_ && (file.next() || file.has_other_content())) {
    throw InputError(
        "the solution would replace " + *request_.output +
        ", which holds more than the guess: other objects, names or comments; write it to another file");
  }
  return guess;
}

template LinearSystem<float> SystemFiles::read(const Context&) &&;
template LinearSystem<double> SystemFiles::read(const Context&) &&;
template LinearSystem<std::complex<float>> SystemFiles::read(const Context&) &&;
template LinearSystem<std::complex<double>> SystemFiles::read(const Context&) &&;

}  // namespace resolvent::cli
