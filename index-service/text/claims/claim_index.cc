#include "index-service/text/claims/claim_index.h"

#include <algorithm>
#include <span>

#include "index-service/text/claims/vocabulary.h"

namespace remora::claims {
namespace {

constexpr size_t kMostPerWord = 128;
constexpr size_t kMostProposed = 24;

std::vector<std::string> KeysOf(const Claim& claim) {
  std::vector<std::string> keys;
  keys.reserve(claim.words.size() + claim.against.size());
  for (const Word& word : claim.words) keys.push_back(FamilyOf(word.key));
  for (const Word& word : claim.against) keys.push_back(FamilyOf(word.key));
  return keys;
}

}  // namespace

void ClaimIndex::Add(const Claim& claim, size_t number) {
  for (const std::string& key : KeysOf(claim)) numbers_[key].push_back(number);
}

std::vector<size_t> ClaimIndex::Near(const Claim& claim) const {
  absl::flat_hash_map<size_t, float> weights;
  for (const std::string& key : KeysOf(claim)) {
    const auto found = numbers_.find(key);
    if (found == numbers_.end()) continue;
    const std::span<const size_t> numbers = found->second;
    for (const size_t number : numbers.last(std::min(numbers.size(), kMostPerWord)))
      weights[number] += 1 + 1 / static_cast<float>(numbers.size());
  }
  std::vector<size_t> near;
  near.reserve(weights.size());
  for (const auto& [number, weight] : weights) near.push_back(number);
  const auto end = near.begin() + static_cast<ptrdiff_t>(std::min(near.size(), kMostProposed));
  std::ranges::partial_sort(near, end, {},
                            [&](size_t number) { return std::pair(-weights[number], number); });
  near.erase(end, near.end());
  return near;
}

}  // namespace remora::claims
