#include "index-service/search/index/scope.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "common/store/sourced.h"

namespace remora::search {

bool SourceMatches(std::string_view filter, std::string_view source_id) {
  if (filter.empty()) return true;
  // A byte beyond ASCII is taken for part of a letter, so that "chat:田" does not admit "chat:田中".
  const auto last = static_cast<unsigned char>(filter.back());
  if ((absl::ascii_isalnum(last) || last >= 0x80) && filter.size() != source_id.size()) return false;
  return absl::StartsWithIgnoreCase({source_id.data(), source_id.size()}, {filter.data(), filter.size()});
}

bool Scope::Wants(const Traits& traits) const {
  if ((lessons || tier) && tags.empty() && IsCommit(traits)) return false;
  const Tier left_out = lessons ? Tier::kTurn : Tier::kCandidate;
  return (tier ? traits.tier == *tier : traits.tier != left_out) && (kind.empty() || traits.kind == kind) &&
         HasTags(traits.tags, tags);
}

bool Scope::Holds(const Validity& validity, absl::Time time, absl::Time now) const {
  return as_of ? validity.HeldAt(*as_of, time) : validity.At(now) == Currency::kCurrent;
}

}  // namespace remora::search
