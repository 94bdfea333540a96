#include "operator/field_hints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/internals.hpp"
#include "distributed/halo.hpp"

namespace resolvent::detail {

namespace {

/// Gives each field that has no name its number.
void settle_names(std::vector<Field>& fields, const Communicator& ranks) {
  std::string all;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    std::string& name = fields[k].name;
    if (name.empty()) name = std::to_string(k);
    if (!std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0; }))
      throw InputError(fmt::format("set_fields: the name '{}' may have only letters and digits", name));
    if (std::ranges::count(std::span(fields).first(k), name, &Field::name) > 0)
      throw InputError(fmt::format("set_fields: two fields have the name '{}'", name));
    all += name + " ";
  }
  std::string of_first = all;
  ranks.broadcast(of_first, 0);
  if (!ranks.all(all == of_first)) throw InputError("set_fields: the fields' names differ between ranks");
}

}  // namespace

std::vector<Field> checked_fields(std::vector<Field> fields, const RowLayout& layout) {
  const Communicator& ranks = ranks_of(layout.context());
  settle_names(fields, ranks);
  const Index first = layout.first_row();
  std::vector<const Field*> owners(fields.empty() ? 0 : layout.local_rows());
  for (Field& field : fields) {
    if (ranks.total(Index{std::ssize(field.unknowns)}) == 0)
      throw InputError(fmt::format("set_fields: field {} has no unknowns", field.name));
    for (Index& unknown : field.unknowns) {
      if (unknown < first || unknown >= first + layout.local_rows()) {
        throw InputError(fmt::format("set_fields: field {} lists the unknown {}, but {} are from {} to {}",
                                     field.name, unknown, ranks.is_alone() ? "the unknowns" : "this rank's",
                                     first, first + layout.local_rows() - 1));
      }
      if (const Field* other = std::exchange(owners[unknown - first], &field)) {
        throw InputError(
            fmt::format("set_fields: the unknown {} is listed in field {}, and again in field {}", unknown,
                        other->name, field.name));
      }
      unknown -= first;
    }
  }
  if (const auto missing = std::ranges::find(owners, nullptr); missing != owners.end())
    throw InputError(
        fmt::format("set_fields: the unknown {} is in no field", first + (missing - owners.begin())));
  ranks.agree();
  return fields;
}

std::vector<Field> restricted_fields(const std::vector<Field>& fields, const std::vector<LocalIndex>& part,
                                     const RowLayout& whole) {
  std::vector<Index> places(whole.local_rows(), -1);
  for (Index place = 0; const LocalIndex unknown : part) places[unknown] = place++;
  std::vector<Field> kept;
  for (const Field& field : fields) {
    Field own{field.name, {}};
    for (const Index unknown : field.unknowns) {
      if (places[unknown] >= 0) own.unknowns.push_back(places[unknown]);
    }
    if (ranks_of(whole.context()).any(!own.unknowns.empty())) kept.push_back(std::move(own));
  }
  return kept;
}

std::vector<Field> extended_fields(std::vector<Field> fields, const HaloPlan& plan) {
  if (fields.empty()) return fields;
  const Index own = plan.ghosts().own();
  std::vector<double> numbers(own);
  for (std::size_t k = 0; k < fields.size(); ++k) {
    for (const Index unknown : fields[k].unknowns) numbers[unknown] = static_cast<double>(k);
  }
  const Buffer<double> on_device = uploaded(plan.backend(), numbers);
  numbers =
      downloaded(plan.backend(), extended<double>(plan, on_device.data()).data, own + plan.ghosts().count());
  for (Index ghost = own; ghost < std::ssize(numbers); ++ghost)
    fields[static_cast<std::size_t>(numbers[ghost])].unknowns.push_back(ghost);
  return fields;
}

}  // namespace resolvent::detail
