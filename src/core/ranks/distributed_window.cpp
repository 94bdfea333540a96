// The parts of Window that concern several ranks.

#include <fmt/core.h>

#include <cstring>

#include "core/buffer.hpp"
#include "core/memory/mirror.hpp"
#include "core/operation.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

namespace {

Window own_part(const RowLayout& rows, Index cols, Index element_size, bool pinned) {
  const Context local = rows.context().local();
  const Communicator& ranks = ranks_of(rows.context());
  const Layout layout{rows.local_rows(), cols, rows.local_rows(), element_size};
  Window part(local, layout, pinned);
  if (ranks.is_alone()) return part;
  ranks.require_same("the number of columns", cols);
  const std::shared_ptr<void> memory = ranks.transport().allocate(layout.rows * cols * element_size);
  if (!memory) return part;
  // The transport must outlive its memory.
  auto release = [owner = std::pair(rows.context(), memory)](void* /*data*/) {};
  return {local, layout, memory.get(), Memory::device, std::move(release)};
}

}  // namespace

Window::Window(const RowLayout& rows, Index cols, Index element_size, bool pinned)
    : Window(ranks_of(rows.context()).together([&] { return own_part(rows, cols, element_size, pinned); })) {
  if (rows.context().is_distributed()) row_layout_ = rows;
}

RowLayout Window::row_layout() const {
  return row_layout_ ? *row_layout_ : RowLayout::even(context(), rows());
}

Window Window::local() const {
  mirror();
  Window part = *this;
  part.row_layout_.reset();
  return part;
}

Window Window::placed_in(const RowLayout& layout) const {
  Window whole = *this;
  if (layout.context().is_distributed()) whole.row_layout_ = layout;
  return whole;
}

Window Window::as_part_of(const RowLayout& layout) const {
  const Communicator& ranks = ranks_of(layout.context());
  ranks.together([&] {
    if (context() != layout.context().local())
      throw InputError("from_local: the part must belong to the local() of the layout's context");
    require_size("from_local", "the number of local rows", rows(), layout.local_rows());
    ranks.require_same("from_local: the number of columns", cols());
  });
  return placed_in(layout);
}

void Window::gather(void* whole) const {
  const RowLayout layout = row_layout();
  const Communicator& ranks = ranks_of(layout.context());
  ranks.together([&] {
    const Index width = mirror().layout().element_size;
    const Lease own = lease(Memory::host, Intent::read);
    const auto part_of = [&](int rank) {
      const Index first = layout.first_row_of(rank);
      return Message{rank, static_cast<char*>(whole) + first * width,
                     (layout.first_row_of(rank + 1) - first) * width};
    };
    if (rows() > 0) std::memcpy(part_of(ranks.rank()).data, own.data(), rows() * width);
    std::vector<Message> sends;
    std::vector<Message> receives;
    for (int peer = 0; peer < ranks.size(); ++peer) {
      if (peer == ranks.rank()) continue;
      sends.push_back({peer, own.data(), rows() * width});
      receives.push_back(part_of(peer));
    }
    if (!sends.empty()) ranks.exchange(sends, receives);
  });
}

}  // namespace resolvent::detail
