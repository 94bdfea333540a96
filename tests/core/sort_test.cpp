#include <algorithm>
#include <numeric>
#include <random>

#include "core/algorithms.hpp"
#include "core/internals.hpp"
#include "factor/launch.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

// The host counts few keys, and deals many into buckets.
TEST(SortByKey, IsStableForFewKeysAndForMany) {
  constexpr Index size = 1000;
  for (const Index key_limit : {2, 37, 1000, 1001, 1'000'000}) {
    std::mt19937 random(1);
    std::vector<Index> keys(size);
    for (Index& key : keys) key = static_cast<Index>(random()) % key_limit;
    keys.front() = key_limit - 1;
    std::vector<Index> places(size);
    std::iota(places.begin(), places.end(), 0);
    std::vector<Index> expected_places = places;
    std::ranges::stable_sort(expected_places, {}, [&](Index place) { return keys[place]; });
    std::vector<Index> expected_keys = keys;
    std::ranges::sort(expected_keys);

    on_every_device([&](const Context& context) {
      detail::Backend& backend = detail::backend_of(context);
      const auto own_keys = detail::uploaded(backend, keys);
      const auto own_places = detail::uploaded(backend, places);
      detail::sort_by_key(backend, own_keys.data(), own_places.data(), size, key_limit);
      EXPECT_EQ(detail::downloaded(backend, own_keys.data(), size), expected_keys);
      EXPECT_EQ(detail::downloaded(backend, own_places.data(), size), expected_places);

      const detail::KeyedPositions keyed(key_limit, size);
      std::vector<Index> words(size);
      for (Index place = 0; place < size; ++place) words[place] = keyed.word(keys[place], place);
      auto own_words = detail::uploaded(backend, words);
      keyed.sort(backend, own_words);
      words = detail::downloaded(backend, own_words.data(), size);
      for (Index& word : words) word = keyed.position(word);
      EXPECT_EQ(words, expected_places);
    });
  }
}

}  // namespace
}  // namespace resolvent::testing
