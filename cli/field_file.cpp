#include "field_file.hpp"

#include <fmt/core.h>

#include <cmath>

#include "resolvent/error.hpp"
#include "resolvent/io.hpp"

namespace resolvent::cli {

std::vector<Field> read_fields(const std::string& path, const RowLayout& unknowns) {
  const std::vector<double> labels = read_vector<double>(unknowns.context(), path).to_host();
  if (std::ssize(labels) != unknowns.rows()) {
    throw InputError(fmt::format("{}: there are {} numbers, but each of the {} unknowns needs its field's",
                                 path, labels.size(), unknowns.rows()));
  }
  std::vector<Field> fields;
  for (Index row = 0; const double label : labels) {
    if (!(label >= 0 && label < static_cast<double>(labels.size()) && label == std::trunc(label)))
      throw InputError(
          fmt::format("{}: entry {} is {}, which is no field's number, counted from 0", path, row, label));
    const auto field = static_cast<std::size_t>(label);
    if (field >= fields.size()) fields.resize(field + 1);
    if (row >= unknowns.first_row() && row < unknowns.first_row() + unknowns.local_rows())
      fields[field].unknowns.push_back(row);
    ++row;
  }
  return fields;
}

}  // namespace resolvent::cli
