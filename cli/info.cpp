#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "output/json.hpp"
#include "output/messages.hpp"
#include "output/pattern_plot.hpp"
#include "output/status_line.hpp"
#include "scalar_dispatch.hpp"

namespace resolvent::cli {

namespace {

struct Structure {
  Index entries = 0;
  Index longest_row = 0;
  Index empty_rows = 0;
  Index zeros_on_diagonal = 0;  // Whether they are stored or not.
};

template <Scalar T>
Structure structure_of(const SparseMatrix<T>& matrix) {
  Structure structure{.entries = matrix.entries(),
                      .zeros_on_diagonal = std::ranges::count(matrix.diagonal().to_host(), T{})};
  const auto offsets = matrix.row_offsets().host_read();
  for (Index i = 0; i < matrix.rows(); ++i) {
    const Index length = offsets[i + 1] - offsets[i];
    structure.longest_row = std::max(structure.longest_row, length);
    structure.empty_rows += length == 0 ? 1 : 0;
  }
  return structure;
}

template <Scalar T>
void mark_nonzeros(const SparseMatrix<T>& matrix, PatternPlot& plot) {
  const Vector<T> all_values = matrix.values();
  const auto values = all_values.host_read();
  const auto offsets = matrix.row_offsets().host_read();
  const auto columns = matrix.columns().host_read();
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
      if (values[k] != T{}) plot.add(i, columns[k]);
    }
  }
}

template <Scalar T>
void mark_nonzeros(const DenseMatrix<T>& matrix, PatternPlot& plot) {
  const auto entries = matrix.host_read();
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      if (entries(i, j) != T{}) plot.add(i, j);
    }
  }
}

// Reads the object in full, which checks it. The plot may be null.
Json describe_next(FileReader& file, const Context& context, PatternPlot* plot = nullptr) {
  const auto plotted = [&](auto matrix) {
    if (plot != nullptr) mark_nonzeros(matrix, *plot);
    return matrix;
  };
  const ObjectInfo object = file.next().value();
  Json facts{{"storage", to_string(object.storage)},
             {"rows", object.rows},
             {"cols", object.cols},
             {"scalar", to_string(object.scalar)},
             {"declared_symmetry", to_string(object.symmetry)},
             {"stored_entries", object.stored_entries}};
  if (object.storage == Storage::dense) {
    with_scalar(object.scalar, [&]<class T>() { plotted(file.read_dense<T>(context)); });
    return facts;
  }
  const Structure structure = with_scalar(
      object.scalar, [&]<class T>() { return structure_of(plotted(file.read_sparse<T>(context))); });
  facts.update({{"entries", structure.entries},
                {"longest_row", structure.longest_row},
                {"empty_rows", structure.empty_rows},
                {"zeros_on_diagonal", structure.zeros_on_diagonal}});
  return facts;
}

void print_fields(const Json& facts) {
  for (const auto& fact : facts.items()) {
    std::string name = fact.key();
    std::ranges::replace(name, '_', ' ');
    print_field(name, fact.value().is_string() ? fact.value().get<std::string>() : fact.value().dump());
  }
}

}  // namespace

void info(const InfoRequest& request) {
  const Context context = Context::cpu();
  if (request.plot) check_plot_path(*request.plot, {request.file});
  StatusLine status;
  FileReader file(request.file, request.file_scalar, status.reading(request.file));
  std::optional<PatternPlot> plot;
  if (request.plot) plot.emplace(file.next()->rows, file.next()->cols);
  Json first{{"file", request.file}, {"format", to_string(file.next()->format)}};
  first.update(describe_next(file, context, plot ? &*plot : nullptr));
  Json following = Json::array();
  while (file.next()) following.push_back(describe_next(file, context));
  status.clear();
  print_warnings(file);
  if (plot) plot->draw(std::filesystem::path(request.file).filename()).save(*request.plot);

  if (request.json) {
    first["following"] = following;
    print_json(first);
    return;
  }
  print_fields(first);
  for (const Json& object : following) {
    fmt::print("\nfollowed by\n");
    print_fields(object);
  }
}

}  // namespace resolvent::cli
