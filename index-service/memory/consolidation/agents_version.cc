#include "index-service/memory/consolidation/agents_version.h"

#include <algorithm>

#include "index-service/memory/core/sources.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/claims/claim.h"

namespace remora::consolidation {
namespace {

using claims::Claim;
using claims::Word;
using storage::Memory;

// Either shows that a memory which answers a statement is about it.
constexpr float kLeastCosine = 0.45F;
constexpr float kLeastShare = 0.5F;

// How many of the words of `said` are in `stored`.
float ShareOf(const Claim& said, const Claim& stored) {
  const auto is_stored = [&](const Word& word) {
    return std::ranges::count(stored.words, word.key, &Word::key) +
               std::ranges::count(stored.against, word.key, &Word::key) >
           0;
  };
  const auto shared =
      std::ranges::count_if(said.words, is_stored) + std::ranges::count_if(said.against, is_stored);
  return static_cast<float>(shared) /
         static_cast<float>(std::max<size_t>(said.words.size() + said.against.size(), 1));
}

bool Answers(const Memory& memory, const Memory& candidate) {
  const std::string_view turn = storage::TurnOf(candidate.msg_id);
  if (turn.empty() || !storage::TurnOf(memory.msg_id).empty() ||
      memory::WrittenAt(memory) < candidate.created)
    return false;
  if (!memory.sources.empty()) return std::ranges::count(memory.sources, turn) > 0;
  return memory.time() >= candidate.time() && memory.time() < candidate.time() + memory::kSaidAfter;
}

bool Binds(const Traits& traits) {
  return traits.kind == "rule" || traits.kind == "preference" || traits.kind == "decision" ||
         traits.kind == "warning";
}

}  // namespace

bool IsAgentsVersion(const Memory& memory, const Memory& candidate, std::span<const Memory> siblings,
                     std::optional<float> cosine) {
  if (!Answers(memory, candidate) || memory.traits.kind == "thread" ||
      (Binds(candidate.traits) && !Binds(memory.traits)))
    return false;
  const Claim stored(memory.content);
  const Claim said(candidate.content);
  const float share = ShareOf(said, stored);
  if ((share < kLeastShare && cosine.value_or(0) < kLeastCosine) ||
      Compare(said, stored, cosine).kind == claims::Comparison::Kind::kReverses)
    return false;
  return std::ranges::none_of(siblings, [&](const Memory& other) {
    return other.id != candidate.id && ShareOf(Claim(other.content), stored) > share;
  });
}

}  // namespace remora::consolidation
