// Contexts, vectors, matrices and files.

#include <utility>

#include "resolvent/resolvent.hpp"
#include "uses.hpp"

namespace resolvent::testing {

static_assert(std::same_as<Index, std::int64_t> && std::same_as<LocalIndex, std::int32_t>);
static_assert(std::same_as<Real<std::complex<float>>, float> && Scalar<double> && !Scalar<int>);
static_assert(std::derived_from<Error, std::runtime_error> && std::derived_from<FileError, InputError>);
template <class... Errors>
constexpr bool are_errors = (std::derived_from<Errors, Error> && ...);
static_assert(
    are_errors<InputError, AccessError, FactorisationError, InterruptedError, DeviceError, OutOfMemoryError>);

template <class... Types>
constexpr bool only_move = ((std::movable<Types> && !std::copyable<Types>)&&...);
static_assert(only_move<Array<Index>, Vector<double>, DenseMatrix<double>, SparseMatrix<double>,
                        SparseAssembler<double>, SparseFactorisation<double>, Solver<double>, FileReader>);
static_assert(std::copyable<Context> && std::copyable<RowLayout> && std::copyable<Scatter<double>> &&
              std::copyable<DenseLu<double>> && std::copyable<TripletPattern>);

// Internal types are no way in.
static_assert(!std::constructible_from<Vector<double>, detail::Window> &&
              !std::constructible_from<DenseMatrix<double>, detail::Window> &&
              !std::constructible_from<SparseMatrix<double>, std::shared_ptr<detail::SparseStorage<double>>>);

void use_context(const Context& c, void* stream, const FactorisationError& error) {
  are<Context>(Context::cpu(), Context::cpu(1), Context::simulated(), Context::gpu(), Context::gpu(1),
               Context::gpu_on_stream(stream), Context::gpu_on_stream(stream, 1), Context::best(), c.local());
  const GpuInfo gpu = list_gpus().at(0);
  const Counters counted = c.counters();
  c.wait(), c.release_unused_memory(), c.start_log();
  const Log log = c.stop_log();
  const LogEntry entry = log.entries.at(0);
  const RowLayout rows = RowLayout::even(c, 1);
  are<Device>(c.device());
  are<void*>(c.stream());
  are<RowLayout>(RowLayout::from_local_rows(c, 1));
  are<Context>(rows.context());
  are<bool>(c.is_distributed(), c == c.local(), rows == RowLayout(rows));
  are<int>(c.rank(), c.ranks(), gpu.ordinal, rows.owner(0));
  are<std::string>(c.description(), gpu.name, to_string(log), log.total.operation);
  are<std::string_view>(c.transport());
  are<Copies>(counted.to_device, counted.to_host, counted.halo_messages, entry.to_device, entry.to_host);
  are<Index>(gpu.memory_bytes, counted.waits, counted.allocations, counted.bytes_in_use,
             counted.peak_bytes_in_use, counted.reductions, entry.calls, entry.to_host.count,
             entry.to_host.bytes, rows.rows(), rows.local_rows(), rows.first_row(), rows.first_row_of(0),
             error.column());
  are<double>(entry.seconds, entry.flops, entry.bytes);
  are<FactorisationError::Cause>(error.cause());
}

/// What vectors and dense matrices have in common.
template <class T, class Container>
void use_memory(Container& y, const Container& x, T* data) {
  are<const T*>(x.host_read().data(), x.device_read().data());
  are<T*>(y.host_modify().data(), y.host_overwrite().data(), y.device_modify().data(),
          y.device_overwrite().data());
  are<Context>(x.context());
  are<RowLayout>(x.row_layout());
  are<Container>(x.local(), y.local(), x.duplicate(), Container::from_local(x.row_layout(), y.local()),
                 redistribute(x, x.row_layout()), collect(x, 0));
  are<Real<T>>(x.norm(), x.norm_1(), x.norm_infinity());
  are<bool>(x.bound_to_cpu());
  Borrowed loan = y.borrow(data, Memory::host);
  loan.hand_back();
  y.values_changed(), y.bind_to_cpu(), y.bind_to_cpu(false);
  y.set(*data), y.set_random(1), y.copy_from(x), y.conjugate(), y.scale(*data), y.axpy(*data, x),
      y.shift(*data);
  write("path", x), write("path", x, WriteOptions{});
  y.replace_memory(data, Memory::host), y.replace_memory(data, Memory::host, [](T*) {});
  y.set_random(1, *data, *data);
  are<Container>(x.duplicate(without_values));
}

template <class T>
void use_device_scalars(Vector<T>& y, const Vector<T>& x, T a) {
  const std::span<const Vector<T>> xs(&x, 1);
  DeviceScalar<T> s(x.context());
  DeviceScalar<T> t(y.view(0, 1));
  x.sum(s), x.norm(s), x.norm_1(s), x.norm_infinity(s);
  dot(x, y, s), dot_unconjugated(x, y, s), dot_and_norm(x, y, s, t), multi_dot(xs, x, y),
      multi_dot(xs, x, y.local());
  y.scale(s), y.axpy(s, x), y.aypx(s, x), y.axpby(s, x, t), y.waxpy(s, x, x);
  y.multi_axpy(x, xs), y.multi_axpy(x, xs, a);
  are<DeviceCoefficient<T>>(DeviceCoefficient<T>(a), -s, a * s, a / s, s / t, -(s / t), a * (s / t));
  are<T>(s.value());
}
RV_USE_WITH_EACH_SCALAR(use_device_scalars);

template <class T>
void use_vector(const Context& c, Vector<T>& y, const Vector<T>& x, T a, std::span<const Index> indices) {
  using V = Vector<T>;
  const std::span<const T> values(&a, 1);
  const std::span<const V> xs(&x, 1);
  const IndexList list(c, indices);
  use_memory(y, x, &a);
  are<V>(V(c, 1), V(c, values), V(x.row_layout()), V::pinned(c, 1), V::wrap(c, &a, 1, Memory::host),
         V::adopt(c, &a, 1, Memory::host, [](T*) {}), x.view(0, 1), y.view(0, 1));
  y.swap_values(y), y.swap_values(y.view(0, 1));
  y.aypx(a, x), y.axpby(a, x, a), y.waxpy(a, x, x), y.axpbypcz(a, x, a, x, a), y.multi_axpy(values, xs);
  y.pointwise_multiply(x, x), y.pointwise_divide(x, x), y.abs(), y.reciprocal();
  y.pointwise_min(x, x), y.pointwise_max(x, x), y.pointwise_max_abs(x, x), y.exp(), y.log(), y.sqrt(),
      y.pow(a);
  y.gather(x, list), y.scatter(x, list), y.scatter_add(x, list), y.set_values(list, values);
  are<std::vector<T>>(x.to_host(), x.get_values(list), multi_dot(xs, x));
  are<T>(x.sum(), dot(x, y), dot_unconjugated(x, y), dot_and_norm(x, y).dot, x.host_read()[0]);
  are<Extremum<T>>(x.min(), x.max());
  are<Norms<T>>(x.norms_1_and_2());
  are<DotAndNorm<T>>(dot_and_norm(x, y));
  are<Real<T>>(x.min().value, x.norms_1_and_2().one, x.norms_1_and_2().two, dot_and_norm(x, y).norm);
  are<Index>(x.size(), x.max().index, list.size(), IndexList(Array<Index>(c, indices)).array().size());
  are<std::size_t>(x.host_read().size(), x.device_read().size());
  static_assert(std::ranges::contiguous_range<HostAccess<T>> && std::derived_from<V, Array<T>>);
  are<DeviceAccess<const T>>(x.device_read());

  GhostedVector<T> ghosted(x.row_layout(), indices);
  ghosted.update_ghosts(), ghosted.add_ghosts_to_owners();
  are<GhostedVector<T>>(ghosted.duplicate(), ghosted.duplicate(without_values));
  are<V>(ghosted.with_ghosts(), std::as_const(ghosted).with_ghosts(), ghosted.local());
  const Scatter<T> pairs(x.row_layout(), indices, y.row_layout(), indices);
  pairs.forward(x, y), pairs.forward(x, y.local(), ScatterMode::add);
  pairs.reverse(x, y), pairs.reverse(x, y.local(), ScatterMode::add);
}
RV_USE_WITH_EACH_SCALAR(use_vector);

/// What dense and sparse matrices have in common.
template <class T, class Matrix>
void use_matrix(Matrix& b, const Matrix& a, Vector<T>& y, DenseMatrix<T>& panel, T alpha) {
  const VectorProduct<T> of_vector{
      .form = Form::adjoint, .alpha = alpha, .beta = alpha, .columns = ColumnRange{.first = 0, .count = 1}};
  const MatrixProduct<T> of_matrix{.left = Form::plain, .right = Form::plain, .alpha = alpha, .beta = alpha};
  a.multiply(y, y), a.multiply(y, y, of_vector), a.multiply(y, y.local(), of_vector);
  a.multiply(panel, panel), a.multiply(panel, panel, of_matrix), a.multiply(panel, panel.local(), of_matrix);
  b.set_zero(), b.conjugate(), b.scale(alpha), b.axpy(alpha, a), b.shift(alpha), b.values_changed();
  b.set_diagonal(y), b.scale_rows(y), b.scale_columns(y);
  are<Context>(a.context());
  are<Index>(a.rows(), a.cols());
  are<Matrix>(a.duplicate(), a.duplicate(Form::adjoint));
  are<Vector<T>>(a.diagonal());
  are<Real<T>>(a.norm(), a.norm_1(), a.norm_infinity());
}

template <class T>
void use_dense(const Context& c, DenseMatrix<T>& b, const DenseMatrix<T>& a, Vector<T>& y, T* data) {
  using D = DenseMatrix<T>;
  use_memory(b, a, data);
  use_matrix(b, a, y, b, *data);
  are<D>(D(c, 1, 1), D(c, 1, 1, 1), D(a.row_layout(), 1), D::pinned(c, 1, 1),
         D::wrap(c, data, 1, 1, 1, Memory::host), D::adopt(c, data, 1, 1, 1, Memory::host, [](T*) {}),
         a.view(0, 0, 1, 1), b.view(0, 0, 1, 1));
  b.copy_from(a, Form::adjoint);
  are<D>(a.duplicate(without_values, Form::adjoint));
  DenseLu<T>::in_place(b).factor(a), DenseCholesky<T>::in_place(b).factor(a);
  DenseLdlt<T>::in_place(b.local()).factor(a), DenseQr<T>::in_place(b.local()).factor(a);
  b.host_modify()(0, 0) = a.host_read()(0, 0);
  are<MatrixAccess<const T, Memory::device>>(a.device_read());
  are<Index>(a.leading_dimension(), a.device_read().leading_dimension());
  are<Vector<T>>(a.column(0), b.column(0));
  are<Vector<Real<T>>>(a.column_norms());
}
RV_USE_WITH_EACH_SCALAR(use_dense);

template <class T>
void use_sparse(const Context& c, SparseMatrix<T>& b, const SparseMatrix<T>& a, DenseMatrix<T>& dense,
                Vector<T>& y, std::span<T> values, const std::vector<int>& i, const IndexList& list) {
  using S = SparseMatrix<T>;
  const RowLayout rows = a.row_layout();
  const IndexSpan j(static_cast<const Index*>(nullptr), 0);
  const T alpha = values[0];
  use_matrix(b, a, y, dense, alpha);
  are<S>(S::from_csr(c, 1, 1, i, j, values), S::from_csr(c, 1, 1, i, j, values, Memory::device),
         S::wrap_csr(c, 1, 1, i, j, values), S::wrap_csr(c, 1, 1, i, j, values, Memory::device),
         S::from_triplets(c, 1, 1, i, j, values), S::from_triplets(c, 1, 1, i, j, values, Memory::device),
         S::from_csr(rows, rows, i, j, values), S::from_csr(rows, rows, i, j, values, Memory::device),
         S::from_triplets(rows, rows, i, j, values),
         S::from_triplets(rows, rows, i, j, values, Memory::device), S::from_blocks(rows, rows, a, a, j),
         S::from_diagonal(y), a.local_block(), a.off_rank_block(), to_sparse(dense));
  b.set_format(a.format()), b.zero_rows(list), b.zero_rows(list, alpha);
  are<DenseMatrix<T>>(to_dense(a));
  are<Index>(a.entries(), j.size());
  are<RowLayout>(a.column_layout());
  are<std::span<const Index>>(a.ghost_columns());
  are<Array<Index>>(a.row_offsets());
  are<Array<LocalIndex>>(a.columns());
  are<Vector<T>>(a.values(), b.values(), a.input_vector(), a.input_vector(Form::adjoint), a.output_vector(),
                 a.output_vector(Form::adjoint));
  are<bool>(a.pack(), a.is_symmetric(), a.is_symmetric(1), a.is_hermitian(), a.is_hermitian(1));

  are<DerivedMatrix<T>>(transpose(a), adjoint(a), submatrix(a, list, list), permute(a, list, list),
                        add(alpha, a, alpha, a), multiply(a, a), galerkin_product(a, a),
                        galerkin_product(a, a, Form::adjoint));
  transpose(a).refresh();
  b = transpose(a);

  const AssemblyOptions options{
      .block_size = 1, .entries_per_row = 1, .skip_negative_indices = true, .format = SparseFormat::csr};
  SparseAssembler<T> entries(c, 1, 1);
  are<SparseAssembler<T>>(SparseAssembler<T>(c, 1, 1, options), SparseAssembler<T>(rows, rows),
                          SparseAssembler<T>(rows, rows, options));
  entries.insert(0, 0, alpha), entries.insert(i, j, values), entries.insert_blocks(i, j, values);
  entries.add(0, 0, alpha), entries.add(i, j, values), entries.add_blocks(i, j, values);
  entries.freeze(), entries.freeze(false), entries.set_zero(), entries.update(b);
  const TripletPattern pattern(c, 1, 1, i, j);
  are<TripletPattern>(TripletPattern(c, 1, 1, i, j, Memory::device), TripletPattern(rows, rows, i, j),
                      TripletPattern(rows, rows, i, j, Memory::device),
                      TripletPattern(c, 1, 1, i, j, Memory::host, {.skip_negative_indices = true}),
                      TripletPattern(rows, rows, i, j, Memory::host, TripletOptions{}));
  pattern.update(b, y), pattern.add_to(b, y);
  are<S>(entries.assemble(), pattern.assemble(y), pattern.assemble(y, SparseFormat::csr));
}
RV_USE_WITH_EACH_SCALAR(use_sparse);

template <class T>
void use_files(const Context& c, const std::string& path, const SparseMatrix<T>& a) {
  FileReader file(path);
  const ReadProgress progress = [](Index /*bytes_read*/, Index /*size*/) {};
  are<FileReader>(FileReader(path, ScalarType::f32, progress), FileReader(c, path),
                  FileReader(c, path, ScalarType::f32, progress));
  are<SparseMatrix<T>>(file.read_sparse<T>(c), read_sparse<T>(c, path));
  are<DenseMatrix<T>>(file.read_dense<T>(c), read_dense<T>(c, path));
  are<Vector<T>>(file.read_vector<T>(c), read_vector<T>(c, path));
  are<std::vector<std::string>>(file.warnings());
  are<std::optional<ObjectInfo>>(file.next(), std::optional(ObjectInfo{.format = FileFormat::petsc_binary,
                                                                       .scalar = ScalarType::f32,
                                                                       .storage = Storage::dense,
                                                                       .symmetry = Symmetry::general,
                                                                       .rows = 1,
                                                                       .cols = 1,
                                                                       .stored_entries = 1}));
  are<bool>(is_complex_type(ScalarType::c64), is_single_precision(ScalarType::c64));
  check_writable(path), write(path, a);
  write(path, a, {.symmetry = Symmetry::general, .field = ValueField::pattern, .wide_indices = true});
}
RV_USE_WITH_EACH_SCALAR(use_files);

}  // namespace resolvent::testing
