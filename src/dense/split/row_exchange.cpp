#include "dense/split/row_exchange.hpp"

#include <fmt/core.h>

#include "core/memory/mirror.hpp"
#include "core/ranks/communicator.hpp"
#include "dense/operands.hpp"

namespace resolvent::detail {

namespace {

/// What a rank asks of form(X).
struct RowRequest {
  RowRange rows;
  Index cols;
  Form form;
};

/// What a rank can supply of a request: as a region of its own rows of X, and of the matrix that is filled.
struct SuppliedBlock {
  Region source;
  Region target;

  SuppliedBlock(RowRange held, const RowRequest& request) {
    const auto& [rows, cols, form] = request;
    if (transposes(form)) {
      source = {0, rows.first, held.count, rows.count};
      target = {0, held.first, rows.count, held.count};
    } else {
      const RowRange common = common_rows(held, rows);
      source = {common.first - held.first, 0, common.count, cols};
      target = {common.first - rows.first, 0, common.count, cols};
    }
  }

  bool is_empty() const { return source.rows == 0 || source.cols == 0; }
};

template <class Matrix>
auto view_of_region(Matrix& matrix, Region region) {
  return matrix.view(region.row, region.col, region.rows, region.cols);
}

/// Matrices with no padding, each of which is one message.
template <class T>
class Parcels {
 public:
  void add(int peer, DenseMatrix<T> parcel, Intent intent) {
    leases_.push_back(window_of(parcel).lease(Memory::host, intent));
    messages_.push_back({peer, leases_.back().data(), parcel.rows() * parcel.cols() * Index{sizeof(T)}});
    parcels_.push_back(std::move(parcel));
  }

  std::span<const Message> messages() const { return messages_; }

  /// Ends the messages' hold on them.
  std::span<const DenseMatrix<T>> open() {
    leases_.clear();
    return parcels_;
  }

 private:
  std::vector<DenseMatrix<T>> parcels_;
  std::vector<Lease> leases_;
  std::vector<Message> messages_;
};

template <class T>
void exchange_rows(const DenseMatrix<T>& x, const RowRequest& request, DenseMatrix<T>& out) {
  const Communicator& ranks = ranks_of(x.context());
  const RowLayout layout = x.row_layout();
  const DenseMatrix<T> own = x.local();
  const std::vector<RowRequest> requests = ranks.all_gather(request);
  for (const RowRequest& other : requests) {
    if (other.cols != request.cols || other.form != request.form)
      throw InputError("the number of columns, or the form, of a matrix differs between ranks");
  }

  Parcels<T> outgoing;
  Parcels<T> incoming;
  std::vector<Region> targets;
  for (int peer = 0; peer < ranks.size(); ++peer) {
    if (peer == ranks.rank()) continue;
    if (const SuppliedBlock sent(own_range(layout), requests[peer]); !sent.is_empty())
      outgoing.add(peer, view_of_region(own, sent.source).duplicate(request.form), Intent::read);
    if (const SuppliedBlock due(rows_of_rank(layout, peer), request); !due.is_empty()) {
      incoming.add(peer, made_from<DenseMatrix<T>>(out, due.target.rows, due.target.cols), Intent::overwrite);
      targets.push_back(due.target);
    }
  }
  ranks.exchange(outgoing.messages(), incoming.messages());

  if (const SuppliedBlock kept(own_range(layout), request); !kept.is_empty())
    view_of_region(out, kept.target).copy_from(view_of_region(own, kept.source), request.form);
  for (auto target = targets.begin(); const DenseMatrix<T>& parcel : incoming.open())
    view_of_region(out, *target++).copy_from(parcel);
}

}  // namespace

template <class T>
void fetch_rows(const Context& context, const DenseMatrix<T>& x, Form form, Index first,
                DenseMatrix<T>& out) {
  const Communicator& ranks = ranks_of(context);
  const RowRequest request{{out.rows() > 0 ? first : 0, out.rows()}, out.cols(), form};
  if (!ranks.all(x.context() == context) && ranks.any(x.context() == context))
    throw InputError("an operand is distributed on some ranks, and local on others");
  if (x.context().is_distributed()) return exchange_rows(x, request, out);
  if (const SuppliedBlock block({0, x.rows()}, request); !block.is_empty())
    out.copy_from(view_of_region(x, block.source), form);
}

template <class T>
DenseMatrix<T> fetched_rows(const Context& context, const DenseMatrix<T>& x, Form form, RowRange rows) {
  auto out = made_from<DenseMatrix<T>>(x.local(), rows.count, cols_in(form, x));
  fetch_rows(context, x, form, rows.first, out);
  return out;
}

void require_shared_or_whole(const char* operation, const Context& context, const Context& operands) {
  if (operands != context.local()) require_same_context(operation, context, operands);
}

void require_apart(const char* operation, const Window& output, const Window& input) {
  const Region& a = output.region();
  const Region& b = input.region();
  const bool meet = &output.mirror() == &input.mirror() &&
                    common_rows({a.row, a.rows}, {b.row, b.rows}).count > 0 &&
                    common_rows({a.col, a.cols}, {b.col, b.cols}).count > 0;
  if (meet || output.mirror().aliases(a, input.mirror(), b))
    throw AccessError(fmt::format("{}: the output overlaps an input", operation));
}

#define RV_INSTANTIATE(T)                                                                        \
  template void fetch_rows(const Context&, const DenseMatrix<T>&, Form, Index, DenseMatrix<T>&); \
  template DenseMatrix<T> fetched_rows(const Context&, const DenseMatrix<T>&, Form, RowRange);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
