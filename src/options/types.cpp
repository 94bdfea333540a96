#include "options/types.hpp"

#include <array>

#include "resolvent/error.hpp"

namespace resolvent {

namespace detail {

namespace {

#define RV_ADDRESS_OF_TYPE(name) &name##_type,
constexpr std::array method_table{RESOLVENT_METHODS(RV_ADDRESS_OF_TYPE)};
constexpr std::array preconditioner_table{RESOLVENT_PRECONDITIONERS(RV_ADDRESS_OF_TYPE)};
#undef RV_ADDRESS_OF_TYPE

template <class Table, class Enum>
const auto& entry_in(const Table& table, Enum enumerator) {
  const auto place = static_cast<std::size_t>(enumerator);
  if (place >= table.size()) throw InputError("the options name an unknown method or preconditioner");
  return *table[place];
}

template <class Table>
std::string choices_in(const Table& table) {
  std::string names;
  for (const auto* type : table) names.append(names.empty() ? "" : "|").append(type->name);
  return names;
}

}  // namespace

std::span<const MethodType* const> method_types() { return method_table; }
std::span<const PreconditionerType* const> preconditioner_types() { return preconditioner_table; }

const MethodType& type_of(Method method) { return entry_in(method_table, method); }
const PreconditionerType& type_of(Preconditioner kind) { return entry_in(preconditioner_table, kind); }

std::string_view method_choices() {
  static const std::string names = choices_in(method_table);
  return names;
}

std::string_view preconditioner_choices() {
  static const std::string names = choices_in(preconditioner_table);
  return names;
}

}  // namespace detail

std::string_view to_string(Method method) { return detail::type_of(method).name; }
std::string_view to_string(Preconditioner preconditioner) { return detail::type_of(preconditioner).name; }

}  // namespace resolvent
