#include "c_api/indices.hpp"

#include <cstring>

#include "c_api/vectors.hpp"

namespace resolvent::c_api {

namespace {

template <class Integer>
std::vector<Index> widened_on_host(const Context& context, const UsersIndices& indices) {
  // Only scalars can be wrapped, and a download does not look at their bits.
  using Carrier = std::conditional_t<sizeof(Integer) == 4, float, double>;
  const Index size = indices.span.size();
  const auto carriers =
      users_vectors<Carrier>(context, indices.name, indices.span.data(), size, 1, indices.where);
  const auto on_host = carriers.host_read();
  const Carrier* next = on_host.data();
  std::vector<Index> wide(size);
  for (Index& widened : wide) {
    Integer index = 0;
    std::memcpy(&index, next++, sizeof index);
    widened = index;
  }
  return wide;
}

std::vector<Index> read_indices(const Context& context, const UsersIndices& indices) {
  return indices.span.width() == 4 ? widened_on_host<std::int32_t>(context, indices)
                                   : widened_on_host<std::int64_t>(context, indices);
}

}  // namespace

UsersIndices UsersIndices::of(const char* name, const char* type_name, resolvent_index_type type,
                              const void* data, Index size, int base, Memory where) {
  if (base != 0 && base != 1) throw InputError(fmt::format("index_base is {}, not 0 or 1", base));
  data = size > 0 ? required(data, name) : nullptr;
  if (type == RESOLVENT_INT32) return {name, {static_cast<const std::int32_t*>(data), size}, base, where};
  if (type != RESOLVENT_INT64) refuse_constant(type_name, type, "resolvent_index_type");
  return {name, {static_cast<const std::int64_t*>(data), size}, base, where};
}

std::vector<Index> checked_offsets(const Context& context, const UsersIndices& offsets, Index entries) {
  std::vector<Index> result = read_indices(context, offsets);
  const Index base = offsets.base;
  const Index end = entries + base;
  Index previous = base;
  for (Index k = 0; k < std::ssize(result); ++k) {
    const Index offset = result[k];
    if (offset < (k + 1 == std::ssize(result) ? end : previous) || offset > (k == 0 ? base : end)) {
      throw InputError(
          fmt::format("row offset {} is {}, but the offsets must rise from {} to {}, for {} entries",
                      k + base, offset, base, end, entries));
    }
    previous = offset;
    result[k] -= base;
  }
  return result;
}

std::vector<Index> checked_positions(const Context& context, const UsersIndices& indices, const char* what,
                                     Index count, Negative negative) {
  std::vector<Index> result = read_indices(context, indices);
  const Index base = indices.base;
  const bool skips = negative == Negative::skipped;
  for (Index k = 0; k < std::ssize(result); ++k) {
    Index& index = result[k];
    if (index < 0 && skips) continue;
    if (index < base || index - base >= count) {
      throw InputError(fmt::format("entry {} has the {} {}, but the matrix has {} {}s, counted from {}{}",
                                   k + base, what, index, count, what, base,
                                   skips && index < base ? "; only a negative index is skipped" : ""));
    }
    index -= base;
  }
  return result;
}

}  // namespace resolvent::c_api
