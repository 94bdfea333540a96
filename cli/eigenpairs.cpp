#include "resolvent/eigenpairs.hpp"

#include <fmt/core.h>

#include "column_file.hpp"
#include "commands.hpp"
#include "interrupt.hpp"
#include "output/json.hpp"
#include "output/messages.hpp"
#include "output/status_line.hpp"
#include "ranks/collectives.hpp"
#include "ranks/ranks.hpp"
#include "same_file.hpp"
#include "scalar_dispatch.hpp"

namespace resolvent::cli {

namespace {

/// All are opened before any is read.
struct PencilFiles {
  PencilFiles(const Context& context, const EigenpairsRequest& request, StatusLine& status)
      : a(context, request.a, request.file_scalar, status.reading(request.a)) {
    const auto open = [&](const std::optional<std::string>& path, std::optional<FileReader>& file) {
      if (path) file.emplace(context, *path, request.file_scalar, status.reading(*path));
    };
    open(request.b, b);
    open(request.guess, guess);
    const ObjectInfo shape = *a.next();
    if (b && (b->next()->rows != shape.rows || b->next()->cols != shape.cols)) {
      throw InputError(fmt::format("{}: B is {} x {}, but A is {} x {}", *request.b, b->next()->rows,
                                   b->next()->cols, shape.rows, shape.cols));
    }
    if (guess && columns_given(*guess->next(), shape.rows) == 0) {
      throw InputError(fmt::format("{}: the guess is {} x {}, but needs the matrix's {} rows", *request.guess,
                                   guess->next()->rows, guess->next()->cols, shape.rows));
    }
  }

  /// Single precision if both matrices are, and complex if any file is.
  ScalarType scalar_type() const {
    const ScalarType first = a.next()->scalar;
    const ScalarType second = b ? b->next()->scalar : first;
    const bool complex = is_complex_type(first) || is_complex_type(second) ||
                         (guess && is_complex_type(guess->next()->scalar));
    if (is_single_precision(first) && is_single_precision(second))
      return complex ? ScalarType::c64 : ScalarType::f32;
    return complex ? ScalarType::c128 : ScalarType::f64;
  }

  FileReader a;
  std::optional<FileReader> b;
  std::optional<FileReader> guess;
};

void check_eigenpair_outputs(const EigenpairsRequest& request) {
  for (const auto& output : {request.vectors, request.values}) {
    if (!output) continue;
    check_writable(*output);
    for (const auto& input : {std::optional(request.a), request.b, request.guess}) {
      if (input && would_replace(*output, *input))
        throw InputError("the result would replace " + *input + "; write it to another file");
    }
  }
  const auto resolved = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (request.vectors && request.values && resolved(*request.vectors) == resolved(*request.values))
    throw InputError("the values and the vectors need a file each");
}

void print_pairs_as_json(const std::vector<double>& values, const EigenReport& report, Index rows,
                         ScalarType scalar, int ranks) {
  Json pairs = Json::array();
  for (std::size_t j = 0; j < values.size(); ++j) {
    pairs.push_back({{"value", values[j]},
                     {"converged", report.pairs[j].converged},
                     {"estimated_error", report.pairs[j].estimated_error},
                     {"rounding_error", report.pairs[j].rounding_error}});
  }
  print_json({{"converged", report.converged()},
              {"reason", to_string(report.reason)},
              {"pairs", pairs},
              {"missed", report.missed ? Json(*report.missed) : Json()},
              {"iterations", report.iterations},
              {"method", to_string(report.method)},
              {"preconditioner", to_string(report.preconditioner)},
              {"rows", rows},
              {"scalar", to_string(scalar)},
              {"device", to_string(report.device)},
              {"ranks", ranks},
              {"seconds", report.seconds},
              {"detail", report.detail}});
}

void print_pairs(const std::vector<double>& values, const EigenReport& report, ScalarType scalar) {
  fmt::print("{:>5}  {:>22}  {:>15}\n", "pair", "eigenvalue", "estimated error");
  for (std::size_t j = 0; j < values.size(); ++j) {
    fmt::print("{:>5}  {:>22.{}e}  {:>15.1e}{}\n", j + 1, values[j], is_single_precision(scalar) ? 6 : 14,
               report.pairs[j].estimated_error, report.pairs[j].converged ? "" : "  not converged");
  }
  fmt::print("{}\n", to_string(report));
  print_field("time", fmt::format("{:.3g} s", report.seconds));
}

template <Scalar T>
Eigenpairs<T> read_and_search(const EigenpairsRequest& request, PencilFiles files, const Context& context,
                              StatusLine& status) {
  const SparseMatrix<T> a = files.a.read_sparse<T>(context);
  std::optional<SparseMatrix<T>> b;
  std::optional<DenseMatrix<T>> guess;
  EigenProblem<T> problem{.a = &a};
  if (files.b) problem.b = &b.emplace(files.b->read_sparse<T>(context));
  if (files.guess) problem.guess = &guess.emplace(read_columns<T>(context, *files.guess, 1, a.rows()));
  status.clear();
  print_warnings(files.a);
  if (files.b) print_warnings(*files.b);
  if (files.guess) print_warnings(*files.guess);

  const DeferredInterrupt deferred;
  EigenOptions options = request.options;
  options.heartbeat = [&](const Iterate& at) {
    status.show(at.factoring ? fmt::format("factoring: {}", to_string(at.factoring->phase))
                             : fmt::format("iteration {}, error {:.1e}", at.iteration, at.relative_residual));
    return !was_interrupted();
  };
  status.show("setting up");
  return resolvent::eigenpairs(problem, options);
}

template <Scalar T>
ExitStatus search_and_report(const EigenpairsRequest& request, PencilFiles& files, const Context& context,
                             StatusLine& status) {
  const ScalarType scalar = files.scalar_type();
  if (request.log_view) context.start_log();
  const Eigenpairs<T> found = read_and_search<T>(request, std::move(files), context, status);
  const std::string log = request.log_view ? to_string(context.stop_log()) : "";
  if (found.report.converged()) {
    const DeferredInterrupt deferred;
    const DeferredTermination writing;
    if (request.vectors) write(*request.vectors, found.vectors);
    if (request.values)
      on_first_rank(context, [&] { write(*request.values, Vector<Real<T>>(Context::cpu(1), found.values)); });
  }
  status.clear();
  const std::vector<double> values(found.values.begin(), found.values.end());
  on_first_rank(context, [&] {
    request.json ? print_pairs_as_json(values, found.report, found.vectors.rows(), scalar, context.ranks())
                 : print_pairs(values, found.report, scalar);
    print_remark(request.json ? stderr : stdout, log);
  });
  return found.report.converged() ? ExitStatus::success : ExitStatus::not_solved;
}

}  // namespace

ExitStatus eigenpairs(const EigenpairsRequest& request, Ranks& ranks) {
  const std::optional<Context> shared = ranks.shared_context(request.device, request.transport);
  const Context readers = shared.value_or(Context::cpu(1));
  StatusLine status;
  std::optional<PencilFiles> files;
  on_all_ranks(readers, [&] {
    on_first_rank(readers, [&] { check_eigenpair_outputs(request); });
    files.emplace(readers, request, status);
  });
  const double multiply_adds =
      static_cast<double>(files->a.next()->stored_entries) * static_cast<double>(request.options.count);
  const Context context = shared ? *shared : open_device(request.device, multiply_adds);
  ExitStatus outcome = ExitStatus::not_solved;
  on_all_ranks(context, [&] {
    outcome = with_scalar(files->scalar_type(),
                          [&]<class T>() { return search_and_report<T>(request, *files, context, status); });
  });
  return outcome;
}

}  // namespace resolvent::cli
