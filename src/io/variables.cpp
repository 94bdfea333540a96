#include "io/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "io/text.hpp"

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
        those_of(matrices, [](const ArrayObject& v) { return v.info.rows == v.info.cols; }), matrices,
        called_right_hand_side(all), arrays}) {
    if (!found.empty()) return found;
  }
  return those_of(all, [](const ArrayObject& v) { return v.obstacle.empty(); });
}

bool fits_as_right_hand_side(const ArrayObject& v, Index rows) {
  return is_array(v) && (v.info.rows == rows || (v.info.rows == 1 && v.info.cols == rows)) &&
         (v.info.cols == 1 || v.info.storage == Storage::dense);
}

const ArrayObject& the_only(const InputStream& input, const VariableList& found, std::string_view role) {
  if (found.size() > 1) {
    input.fail(fmt::format("any of {} could be the {}; name one, as in {}:{}", listing_of(found), role,
                           input.path(), printable(found.front()->name)));
  }
  const ArrayObject& variable = *found.front();
  if (!variable.obstacle.empty()) {
    input.fail(fmt::format("{} is {}, and not a matrix or vector of numbers", printable(variable.name),
                           variable.obstacle));
  }
  return variable;
}

}  // namespace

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
  std::vector<ArrayObject> chosen{the_only(input, first, "one to read")};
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
  if (const VariableList& second = named.empty() ? fitting : named; !second.empty()) {
    chosen.push_back(the_only(input, second, "right-hand side"));
    std::erase(rest, second.front());
    if (named.empty()) {
      warnings.push_back(fmt::format("{}: no variable is called b, so {} is taken as the right-hand side",
                                     input.path(), printable(chosen.back().name)));
    }
  }
  if (const VariableList unread = those_of(rest, is_array); !unread.empty())
    warnings.push_back(fmt::format("{}: passed over: {}", input.path(), listing_of(unread)));
  return chosen;
}

}  // namespace resolvent::detail
