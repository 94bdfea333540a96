#include "io/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <initializer_list>

#include "io/input_name.hpp"
#include "io/matlab/matlab_reader.hpp"
#include "io/matlab/octave_reader.hpp"
#include "io/numpy/npz_reader.hpp"
#include "io/streams/archive_reader.hpp"
#include "io/streams/text.hpp"
#include "io/unpicked_variables.hpp"

namespace resolvent::detail {

namespace {

using VariableList = std::vector<const ArrayObject*>;

VariableList those_of(VariableList all, const auto& holds) {
  std::erase_if(all, [&](const ArrayObject* variable) { return !holds(*variable); });
  return all;
}

// Those with the first of the names that any has, as a variable or as a field.
VariableList called(const VariableList& all, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    VariableList found =
        those_of(all, [&](const ArrayObject& v) { return v.name.substr(v.name.rfind('.') + 1) == name; });
    if (!found.empty()) return found;
  }
  return {};
}

VariableList called_right_hand_side(const VariableList& all) { return called(all, {"b", "B", "rhs", "RHS"}); }

std::string listing_of(const VariableList& variables) {
  std::vector<std::string> items;
  for (const ArrayObject* v : variables) {
    items.push_back(
        fmt::format("{} ({})", printable(v->name),
                    v->obstacle.empty() ? fmt::format("{} x {}", v->info.rows, v->info.cols) : v->obstacle));
  }
  return short_list(items);
}

bool is_array(const ArrayObject& v) { return v.obstacle.empty() && v.info.rows * v.info.cols > 1; }

// A sparse matrix comes before a square one, which comes before any other, and a vector before a scalar.
VariableList likely_matrices(const VariableList& all) {
  if (VariableList named = called(all, {"A"}); !named.empty()) return named;
  const VariableList arrays = those_of(all, is_array);
  const VariableList matrices =
      those_of(arrays, [](const ArrayObject& v) { return v.info.rows > 1 && v.info.cols > 1; });
  for (const VariableList& found :
       {those_of(matrices, [](const ArrayObject& v) { return v.info.storage == Storage::sparse; }),
        those_of(matrices, [](const ArrayObject& v) { return v.info.rows == v.info.cols; }),
        those_of(matrices, std::not_fn(is_called_right_hand_side)), called_right_hand_side(all), arrays}) {
    if (!found.empty()) return found;
  }
  return those_of(all, [](const ArrayObject& v) { return v.obstacle.empty(); });
}

bool fits_as_right_hand_side(const ArrayObject& v, Index rows) {
  return is_array(v) && (v.info.rows == rows || (v.info.rows == 1 && v.info.cols == rows)) &&
         (v.info.cols == 1 || v.info.storage == Storage::dense);
}

// Any other array may as well hold coordinates, or several right-hand sides.
bool is_surely_matrix(const ArrayObject& v) {
  return v.info.storage == Storage::sparse || v.info.rows == v.info.cols || !called({&v}, {"A"}).empty();
}

std::string why_unreadable(const ArrayObject& v) {
  return fmt::format("{} is {}, and not a matrix or vector of numbers", printable(v.name), v.obstacle);
}

const ArrayObject& the_only(const InputStream& input, const VariableList& found, const VariableList& all) {
  if (found.size() > 1) {
    const VariableList rhs = called_right_hand_side(all);
    input.fail(fmt::format("any of {} could be the one to read; name one, as in {}:{}{}", listing_of(found),
                           input.path(), printable(found.front()->name),
                           rhs.size() == 1 ? fmt::format(", or {}:{} for the right-hand side", input.path(),
                                                         printable(rhs.front()->name))
                                           : ""));
  }
  if (!found.front()->obstacle.empty()) input.fail(why_unreadable(*found.front()));
  return *found.front();
}

// The right-hand side may come from another file, so a doubt about this one's is no fault until it is read.
ArrayObject right_hand_side_among(const InputStream& input, const VariableList& found,
                                  const ObjectInfo& matrix) {
  const ArrayObject& first = *found.front();
  if (found.size() == 1 && first.obstacle.empty()) return first;
  return {.obstacle =
              found.size() == 1
                  ? why_unreadable(first)
                  : fmt::format("any of {} could be the right-hand side; name one after the matrix, as in "
                                "\"resolvent solve MATRIX {}:{}\"",
                                listing_of(found), input.path(), printable(first.name)),
          .info = {.format = matrix.format,
                   .scalar = matrix.scalar,
                   .storage = Storage::dense,
                   .rows = matrix.rows,
                   .cols = 1}};
}

std::vector<ArrayObject> variables_in(InputStream& input, const std::string& wanted) {
  const std::string_view start = input.peek(64 << 10);
  if (starts_with_matlab_header(start)) return read_matlab_variables(input);
  if (starts_with_octave_header(start)) return read_octave_variables(input);
  if (!starts_with_archive(start)) return {};
  const std::vector<ArchiveMember> members = read_archive(input);
  return is_npz(members) ? read_npz_variables(members, wanted) : std::vector<ArrayObject>();
}

}  // namespace

std::vector<std::string> right_hand_sides_beside(const std::string& matrix_name, Index rows) {
  const InputName name(matrix_name);
  if (name.part.empty() || !std::filesystem::is_regular_file(name.path)) return {};
  InputStream input(name.path, {});
  const std::vector<ArrayObject> variables = variables_in(input, name.part);
  VariableList fitting;
  for (const ArrayObject& v : variables) {
    const bool is_square = v.info.rows == v.info.cols;
    if (v.name != name.part && !is_square && fits_as_right_hand_side(v, rows)) fitting.push_back(&v);
  }
  const VariableList named = called_right_hand_side(fitting);
  std::vector<std::string> names;
  for (const ArrayObject* v : named.empty() ? fitting : named)
    names.push_back(name.path + ":" + printable(v->name));
  return names;
}

bool is_called_right_hand_side(const ArrayObject& variable) {
  return !called_right_hand_side({&variable}).empty();
}

std::vector<ArrayObject> choose_variables(const InputStream& input, const std::vector<ArrayObject>& variables,
                                          const std::string& wanted, std::vector<std::string>& warnings) {
  VariableList rest;
  for (const ArrayObject& variable : variables) rest.push_back(&variable);
  const VariableList first = wanted.empty()
                                 ? likely_matrices(rest)
                                 : those_of(rest, [&](const ArrayObject& v) { return v.name == wanted; });
  if (first.empty()) {
    input.fail(fmt::format("there is no {}; the file holds {}",
                           wanted.empty() ? "matrix or vector of numbers" : "variable " + wanted,
                           rest.empty() ? "nothing" : listing_of(rest)));
  }
  std::vector<ArrayObject> chosen{the_only(input, first, rest)};
  if (!wanted.empty()) return chosen;
  std::erase(rest, first.front());

  const ObjectInfo matrix = chosen.front().info;
  // A generalised eigenproblem calls its second matrix B.
  const VariableList named = called_right_hand_side(those_of(rest, [&](const ArrayObject& v) {
    return !is_array(v) || v.name.ends_with('b') || fits_as_right_hand_side(v, matrix.rows);
  }));
  const VariableList fitting = those_of(rest, [&](const ArrayObject& v) {
    return matrix.rows > 1 && matrix.cols > 1 && fits_as_right_hand_side(v, matrix.rows) &&
           v.name.find('.') == std::string::npos;
  });
  VariableList second = named.empty() ? fitting : named;
  if (!second.empty() && !is_surely_matrix(*first.front())) {
    if (is_called_right_hand_side(*first.front())) {
      second.clear();
    } else if (named.empty()) {
      second.push_back(first.front());
    }
  }
  if (!second.empty()) chosen.push_back(right_hand_side_among(input, second, matrix));
  if (second.size() == 1) std::erase(rest, second.front());
  if (const VariableList unread = those_of(rest, is_array); !unread.empty())
    warnings.push_back(fmt::format("{}: passed over: {}", input.path(), listing_of(unread)));
  return chosen;
}

}  // namespace resolvent::detail
