#include "io/ranks/shared_output.hpp"

#include <array>

#include "io/ranks/same_error.hpp"

namespace resolvent::detail {

SharedOutput::SharedOutput(const Communicator& ranks, std::string path, Packing packing)
    : ranks_(ranks), path_(std::move(path)), packing_(packing) {
  on_first_rank(ranks_, [&] {
    file_.emplace(path_, packing == Packing::gzip);
    if (is_zip()) zip_.emplace(*file_);
  });
}

void SharedOutput::once(const std::function<void()>& work) const { on_first_rank(ranks_, work); }

void SharedOutput::in_turn(const std::function<void()>& work) {
  work();
  if (file_) {
    for (int rank = 1; rank < ranks_.size(); ++rank) {
      while (receive_batch(rank)) write(batch_);
    }
    return;
  }
  if (!batch_.empty()) send_batch();
  send_batch();
}

void SharedOutput::send_batch() {
  Index size = std::ssize(batch_);
  const std::array messages{Message{0, &size, sizeof size}, Message{0, batch_.data(), size}};
  ranks_.exchange(std::span(messages).first(size > 0 ? 2 : 1), {});
  batch_.clear();
}

bool SharedOutput::receive_batch(int rank) {
  Index size = 0;
  ranks_.exchange({}, std::array{Message{rank, &size, sizeof size}});
  batch_.resize(size);
  if (size > 0) ranks_.exchange({}, std::array{Message{rank, batch_.data(), size}});
  return size > 0;
}

void SharedOutput::commit() {
  ranks_.agree();
  once([&] {
    if (zip_) zip_->finish();
    file_->commit();
  });
}

}  // namespace resolvent::detail
