#include "sparse/split/split_assembly.hpp"

namespace resolvent::detail {

namespace {

auto entries_of(const BlockPattern& pattern) {
  return [&pattern](auto visit) { pattern.for_each_entry(visit); };
}

}  // namespace

template <class T>
void SplitAssembly<T>::drop_waiting() {
  for (std::vector<Entry>& list : waiting_) list = std::vector<Entry>();
}

/// No value changes, and nothing is dropped, until every rank has a place for all that it was sent.
template <class T>
void SplitAssembly<T>::deliver(BlockPattern& pattern, std::vector<T>& values) {
  const std::vector<std::vector<Entry>> arrived = ranks().all_to_all(waiting_);
  std::vector<Index> places;
  for (const std::vector<Entry>& list : arrived) {
    for (const Entry& entry : list)
      places.push_back(pattern.places({&entry.row, 1}, {&entry.col, 1}, false, 1).front());
  }
  values.resize(pattern.entries());
  ranks().agree();
  for (auto place = places.begin(); const std::vector<Entry>& list : arrived) {
    for (const Entry& entry : list) {
      T& value = values[*place++];
      value = entry.adds ? value + entry.value : entry.value;
    }
  }
  drop_waiting();
}

/// A pattern only grows.
template <class T>
bool SplitAssembly<T>::has_arrays_for(const BlockPattern& pattern) const {
  return arrays_ && arrays_->local.columns.size() + arrays_->off_rank.columns.size() == pattern.entries();
}

template <class T>
SharedSplit<T> SplitAssembly<T>::assemble(BlockPattern& pattern, std::vector<T>& values) {
  return ranks().together([&] {
    deliver(pattern, values);
    if (!ranks().all(has_arrays_for(pattern))) {
      arrays_.reset();
      arrays_.emplace(split_pattern(rows_, cols_, entries_of(pattern)));
    }
    return split_matrix_on(*arrays_, entries_of(pattern), values.data(), pattern.options().format);
  });
}

template <class T>
void SplitAssembly<T>::update(BlockPattern& pattern, std::vector<T>& values, const SparseMatrix<T>& matrix) {
  ranks().together([&] {
    deliver(pattern, values);
    const SharedSplit<T>& split = split_of(matrix);
    const bool is_current = split && has_arrays_for(pattern) &&
                            window_of(split->local()->columns()) == window_of(arrays_->local.columns) &&
                            window_of(split->off_rank()->columns()) == window_of(arrays_->off_rank.columns);
    if (!ranks().all(is_current)) BlockPattern::refuse_update();
    split_values(cols_, entries_of(pattern), values.data(), split->local()->values(),
                 split->off_rank()->values());
  });
}

#define RV_INSTANTIATE(T) template class SplitAssembly<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
