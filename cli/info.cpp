#include <algorithm>

#include "commands.hpp"
#include "json.hpp"
#include "messages.hpp"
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

// Reads the object in full, which checks it.
Json describe_next(FileReader& file, const Context& context) {
  const ObjectInfo object = file.next().value();
  Json facts{{"storage", to_string(object.storage)},
             {"rows", object.rows},
             {"cols", object.cols},
             {"scalar", to_string(object.scalar)},
             {"declared_symmetry", to_string(object.symmetry)},
             {"stored_entries", object.stored_entries}};
  if (object.storage == Storage::dense) {
    with_scalar(object.scalar, [&]<class T>() { file.read_dense<T>(context); });
    return facts;
  }
  const Structure structure =
      with_scalar(object.scalar, [&]<class T>() { return structure_of(file.read_sparse<T>(context)); });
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
  FileReader file(request.file, request.file_scalar);
  Json first{{"file", request.file}, {"format", to_string(file.next()->format)}};
  first.update(describe_next(file, context));
  Json following = Json::array();
  while (file.next()) following.push_back(describe_next(file, context));
  print_warnings(file);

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
