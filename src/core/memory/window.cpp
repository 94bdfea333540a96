#include "resolvent/detail/window.hpp"

#include <fmt/core.h>

#include "core/internals.hpp"
#include "core/memory/mirror.hpp"
#include "core/ranks/communicator.hpp"
#include "resolvent/access.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

namespace detail {

namespace {

void require_range(Index first, Index count, Index size, const char* what) {
  if (first < 0 || count < 0 || first > size || count > size - first) {
    throw InputError(
        fmt::format("a view of {} {} from index {} does not fit in {}", count, what, first, size));
  }
}

Window zeros(const Context& context, Layout layout, bool pinned) {
  const RowLayout rows = RowLayout::even(context, layout.rows);
  ranks_of(context).together([&] {
    if (layout.leading_dimension != layout.rows)
      throw InputError("a leading dimension is for one rank's part: give that to from_local()");
  });
  return {rows, layout.cols, layout.element_size, pinned};
}

}  // namespace

const Context& on_one_rank(const Context& context, const char* operation, const char* instead) {
  if (context.is_distributed())
    throw InputError(fmt::format("{} does not work across ranks; use {}", operation, instead));
  return context;
}

Lease::Lease(std::shared_ptr<Mirror> mirror, Memory side, Intent intent, Region region)
    : mirror_(std::move(mirror)) {
  const Mirror::Grant grant = mirror_->acquire(side, intent, region);
  ticket_ = grant.ticket;
  data_ = grant.data;
}

Lease& Lease::operator=(Lease&& other) noexcept {
  if (this == &other) return *this;
  if (mirror_) mirror_->release(ticket_);
  mirror_ = std::move(other.mirror_);
  ticket_ = other.ticket_;
  data_ = other.data_;
  return *this;
}

Lease::~Lease() {
  if (mirror_) mirror_->release(ticket_);
}

Window::Window(const Context& context, Layout layout, bool pinned) : region_{0, 0, layout.rows, layout.cols} {
  if (context.is_distributed()) {
    *this = zeros(context, layout, pinned);
  } else {
    mirror_ = std::make_shared<Mirror>(context, layout, pinned);
  }
}

Window::Window(const Context& context, Layout layout, void* data, Memory where,
               std::function<void(void*)> deleter)
    : mirror_(std::make_shared<Mirror>(
          on_one_rank(context, "wrapping memory", "Context::local(), and then from_local()"), layout, data,
          where, std::move(deleter))),
      region_{0, 0, layout.rows, layout.cols} {}

Mirror& Window::mirror() const {
  if (!mirror_) throw InputError("this object was moved from");
  return *mirror_;
}

Window::Window(const Window& other) noexcept = default;
Window::Window(Window&& other) noexcept = default;
Window& Window::operator=(const Window& other) noexcept = default;
Window& Window::operator=(Window&& other) noexcept = default;
Window::~Window() = default;

Index Window::leading_dimension() const { return mirror().layout().leading_dimension; }

const Context& Window::context() const {
  const Context& own = mirror().context();
  return row_layout_ ? row_layout_->context() : own;
}

Window Window::view(Region region, bool writable) const {
  if (row_layout_) {
    if (region.row != 0 || region.rows != global_rows())
      on_one_rank(context(), "a view of some rows", "a view of local()");
    region.rows = rows();
  }
  require_range(region.row, region.rows, rows(), mirror().layout().cols == 1 ? "entries" : "rows");
  require_range(region.col, region.cols, cols(), "columns");
  Window part = *this;
  part.region_ = {region_.row + region.row, region_.col + region.col, region.rows, region.cols};
  part.writable_ = writable_ && writable;
  return part;
}

void Window::require_writable() const {
  if (!writable_) throw AccessError("cannot write through a view of a const object");
}

Lease Window::lease(Memory side, Intent intent) const {
  mirror();
  if (intent != Intent::read) require_writable();
  return {mirror_, side, intent, region_};
}

void Window::require_whole(const char* action) const {
  const Layout& whole = mirror().layout();
  if (rows() != whole.rows || cols() != whole.cols)
    throw InputError(fmt::format("a view cannot {}: only the whole object can", action));
}

void Window::replace_memory(void* data, Memory where, std::function<void(void*)> deleter) const {
  require_writable();
  require_whole("replace its memory");
  mirror().replace(data, where, std::move(deleter));
}

void Window::values_changed() const { mirror().values_changed(region_); }

void Window::bind_to_cpu(bool bound) const { mirror().bound_to_cpu = bound; }

bool Window::bound_to_cpu() const { return mirror().bound_to_cpu; }

}  // namespace detail

Borrowed::Borrowed(const detail::Window& window, void* data, Memory where) : window_(window) {
  window.require_writable();
  window.require_whole("borrow memory");
  ticket_ = window.mirror().borrow(data, where);
}

void Borrowed::hand_back() {
  if (!window_) return;
  window_->mirror().require_no_guard("hand memory back");
  std::exchange(window_, std::nullopt)->mirror().hand_back(ticket_);
}

Borrowed::~Borrowed() {
  try {
    if (window_) window_->mirror().hand_back(ticket_);
  } catch (const Error&) {
    // A device that has failed stays failed, so its next use reports the error.
  }
}

}  // namespace resolvent
