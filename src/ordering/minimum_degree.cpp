// Approximate minimum degree (Amestoy, Davis and Duff, SIAM J. Matrix Anal. Appl. 17(4), 1996). A vertex of
// the quotient graph is a variable until it is eliminated. It then becomes an element, which stands for the
// clique of its neighbours. Variables with the same neighbours are merged, and eliminated together.

#include <cmath>

#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

class MinimumDegree {
 public:
  /// A dense row would be scanned at nearly every step, so it is left out, and comes last.
  explicit MinimumDegree(PatternView graph) : size_(static_cast<LocalIndex>(graph.rows())) {
    const double dense_from = std::max(16.0, 10 * std::sqrt(size_));
    for (LocalIndex own = 0; own < size_; ++own) {
      const bool is_dense = static_cast<double>(columns_of(graph, own).size()) > dense_from;
      vertices_[own].weight = is_dense ? 0 : 1;
      weight_left_ += vertices_[own].weight;
      if (is_dense) dense_.push_back(own);
    }
    lists_.resize(graph.columns.size() + graph.columns.size() / 5 + 2 * Index{size_});
    for (LocalIndex own = 0; own < size_; ++own) {
      Vertex& vertex = vertices_[own];
      if (vertex.weight == 0) continue;
      vertex.first = end_;
      for (const LocalIndex other : columns_of(graph, own)) {
        if (other != own && vertices_[other].weight > 0) lists_[end_++] = other;
      }
      vertex.degree = vertex.length = static_cast<LocalIndex>(end_ - vertex.first);
      enqueue(own);
    }
  }

  Order order(const FactorWatch& watch) && {
    constexpr Index work_between_checks = 4096;
    for (Index work = 0; weight_left_ > 0;) {
      while (heads_[least_degree_] == none) ++least_degree_;
      work += 1 + eliminate(heads_[least_degree_]);
      if (work < work_between_checks) continue;
      watch.check();
      work = 0;
    }
    order_.insert(order_.end(), dense_.begin(), dense_.end());
    return std::move(order_);
  }

 private:
  static constexpr LocalIndex none = -1;

  /// A variable lists its elements and then its variables. An element lists its variables.
  struct Vertex {
    Index first = 0;
    /// Of an element: 0 once it is absorbed, and in the current step `stamp_` + |Lₑ \ Lₚ|.
    Index mark = 1;
    LocalIndex length = 0;
    LocalIndex elements = 0;
    /// The unknowns that a variable stands for. It is negated while the variable is in Lₚ, and 0 once the
    /// variable is merged or eliminated.
    LocalIndex weight = 0;
    LocalIndex degree = 0;  ///< A bound on a variable's external degree; or an element's |Lₑ|.
  };

  /// Among the variables of the same degree; or for those in Lₚ, among the variables of the same hash.
  struct Links {
    LocalIndex next = none;
    LocalIndex previous = none;
  };

  std::span<LocalIndex> list_of(const Vertex& vertex) {
    return {lists_.data() + vertex.first, static_cast<std::size_t>(vertex.length)};
  }

  void enqueue(LocalIndex variable) {
    const LocalIndex degree = vertices_[variable].degree;
    const LocalIndex next = std::exchange(heads_[degree], variable);
    links_[variable] = {next, none};
    if (next != none) links_[next].previous = variable;
    least_degree_ = std::min(least_degree_, degree);
  }

  void dequeue(LocalIndex variable) {
    const auto [next, previous] = links_[variable];
    (previous != none ? links_[previous].next : heads_[vertices_[variable].degree]) = next;
    if (next != none) links_[next].previous = previous;
  }

  /// Gives the variable's unknowns the next steps.
  void number(LocalIndex variable) {
    LocalIndex member = variable;
    do {
      order_.push_back(member);
      --weight_left_;
      member = members_[member];
    } while (member != variable);
    vertices_[variable].weight = 0;
  }

  /// Closes the gaps between the lists. The first place of each is lent to its owner's number, negated.
  void compact() {
    for (LocalIndex own = 0; own < size_; ++own) {
      Vertex& vertex = vertices_[own];
      if (vertex.length > 0) vertex.first = std::exchange(lists_[vertex.first], -own - 1);
    }
    const Index old_end = std::exchange(end_, 0);
    for (Index at = 0; at < old_end;) {
      const LocalIndex entry = lists_[at++];
      if (entry >= 0) continue;
      Vertex& vertex = vertices_[-entry - 1];
      lists_[end_] = static_cast<LocalIndex>(std::exchange(vertex.first, end_));
      for (++end_; end_ < vertex.first + vertex.length;) lists_[end_++] = lists_[at++];
    }
  }

  static void absorb(Vertex& element) { element.mark = element.length = 0; }

  /// Lₚ is the union of the pivot's variables and of its elements' lists, which it absorbs.
  void form_element(Vertex& pivot) {
    if (end_ + pivot.degree > std::ssize(lists_)) compact();
    const Index first = end_;
    pivot.degree = 0;
    const auto include = [&](std::span<const LocalIndex> variables) {
      for (const LocalIndex own : variables) {
        LocalIndex& weight = vertices_[own].weight;
        if (weight <= 0) continue;
        pivot.degree += weight;
        weight = -weight;
        lists_[end_++] = own;
        dequeue(own);
      }
    };
    for (const LocalIndex element : list_of(pivot).first(pivot.elements)) {
      include(list_of(vertices_[element]));
      absorb(vertices_[element]);
    }
    include(list_of(pivot).subspan(pivot.elements));
    pivot.first = first;
    pivot.length = static_cast<LocalIndex>(end_ - first);
  }

  /// Finds |Lₑ \ Lₚ| for each element that meets Lₚ.
  void mark_elements(const Vertex& pivot) {
    for (const LocalIndex own : list_of(pivot)) {
      const Vertex& variable = vertices_[own];
      for (const LocalIndex other : list_of(variable).first(variable.elements)) {
        Vertex& element = vertices_[other];
        if (element.mark == 0) continue;
        element.mark = (element.mark >= stamp_ ? element.mark : stamp_ + element.degree) + variable.weight;
      }
    }
  }

  /// Drops from the variable's list what the pivot now covers, and adds the pivot. Its degree then counts
  /// only what lies outside Lₚ. If nothing does, it is eliminated with the pivot.
  void update_variable(LocalIndex own, LocalIndex pivot) {
    Vertex& variable = vertices_[own];
    const std::span<LocalIndex> list = list_of(variable);
    Index outside = 0;
    std::uint32_t hash = 0;
    LocalIndex kept = 0;
    const auto keep = [&](LocalIndex other, Index weight) {
      outside += weight;
      hash += other;
      list[kept++] = other;
    };
    for (const LocalIndex other : list.first(variable.elements)) {
      Vertex& element = vertices_[other];
      element.mark > stamp_ ? keep(other, element.mark - stamp_) : absorb(element);
    }
    const LocalIndex elements = kept;
    for (const LocalIndex other : list.subspan(variable.elements)) {
      if (vertices_[other].weight > 0) keep(other, vertices_[other].weight);
    }
    if (kept == 0) {
      vertices_[pivot].degree += variable.weight;
      variable.length = 0;
      return number(own);
    }
    // The pivot, or an element that it absorbed, has left a place.
    list[kept] = list[elements];
    list[elements] = list[0];
    list[0] = pivot;
    variable.length = kept + 1;
    variable.elements = elements + 1;
    variable.degree = static_cast<LocalIndex>(std::min<Index>(variable.degree, outside));
    const auto bucket = static_cast<LocalIndex>(hash % size_);
    links_[own] = {std::exchange(buckets_[bucket], own), bucket};
  }

  /// Merges the bucket's variables that have the same lists, and empties it.
  void merge_twins(LocalIndex bucket) {
    for (LocalIndex own = std::exchange(buckets_[bucket], none); own != none && links_[own].next != none;
         own = links_[own].next) {
      Vertex& variable = vertices_[own];
      const Index mark = stamp_++;
      for (const LocalIndex other : list_of(variable).subspan(1)) vertices_[other].mark = mark;
      const auto is_marked = [&](LocalIndex other) { return vertices_[other].mark == mark; };
      for (LocalIndex* link = &links_[own].next; *link != none;) {
        Vertex& twin = vertices_[*link];
        if (twin.length != variable.length || !std::ranges::all_of(list_of(twin).subspan(1), is_marked)) {
          link = &links_[*link].next;
          continue;
        }
        variable.weight += std::exchange(twin.weight, 0);
        twin.length = 0;
        std::swap(members_[own], members_[*link]);
        *link = links_[*link].next;
      }
    }
  }

  /// Returns the length of Lₚ.
  LocalIndex eliminate(LocalIndex own) {
    Vertex& pivot = vertices_[own];
    dequeue(own);
    number(own);
    form_element(pivot);
    mark_elements(pivot);
    const std::span<LocalIndex> list = list_of(pivot);
    for (const LocalIndex variable : list) update_variable(variable, own);
    largest_element_ = std::max(largest_element_, pivot.degree);
    stamp_ += largest_element_ + 1;
    for (const LocalIndex variable : list) {
      if (vertices_[variable].weight < 0) merge_twins(links_[variable].previous);
    }

    pivot.length = 0;
    for (const LocalIndex other : list) {
      Vertex& variable = vertices_[other];
      if (variable.weight == 0) continue;
      variable.weight = -variable.weight;
      variable.degree = static_cast<LocalIndex>(
          std::min<Index>(Index{variable.degree} + pivot.degree, weight_left_) - variable.weight);
      enqueue(other);
      list[pivot.length++] = other;
    }
    end_ = pivot.first + pivot.length;
    return static_cast<LocalIndex>(list.size());
  }

  LocalIndex size_;
  std::vector<Vertex> vertices_ = std::vector<Vertex>(size_);
  std::vector<Links> links_ = std::vector<Links>(size_);
  std::vector<LocalIndex> heads_ = std::vector(size_, none);    // By degree.
  std::vector<LocalIndex> buckets_ = std::vector(size_, none);  // By hash.
  std::vector<LocalIndex> members_ = natural_order(size_);      // A ring of each variable's unknowns.
  std::vector<LocalIndex> lists_;
  Index end_ = 0;    // Of the lists.
  Index stamp_ = 2;  // Above the marks of all earlier steps.
  LocalIndex least_degree_ = 0;
  LocalIndex largest_element_ = 0;
  LocalIndex weight_left_ = 0;
  Order dense_;
  Order order_;
};

}  // namespace

Order approximate_minimum_degree(PatternView graph, const FactorWatch& watch) {
  return within_memory("AMD", graph, [&] { return MinimumDegree(graph).order(watch); });
}

}  // namespace resolvent::detail::host
