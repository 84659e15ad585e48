#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/store/traits.h"

namespace remora::search {

// The rows that a search may see. It applies before any ranking or cut.
struct Scope {
  std::optional<std::string> project;  // Unset: every project. Otherwise that one and the global pool, "".
  std::string channel;                 // Empty: every channel. Otherwise that one and the global one, "".
  // Unless empty, keeps the memories whose source id passes SourceMatches, and hides episodes unless a
  // channel is named.
  std::string source;
  std::string kind;               // Unless empty, keeps the memories of this kind,
  std::vector<std::string> tags;  // and those with all of these tags.
  std::optional<Tier> tier;       // Unset: all but candidates.
  bool lessons = false;           // Candidates instead of turns and episodes.
  bool digests = true;
  std::optional<absl::Time> as_of;  // Unset: what holds now.
  // The turns of this conversation from that time on are left out: the caller has them in its context.
  std::string own_conversation;
  absl::Time own_since = absl::InfinitePast();
  std::vector<std::string> shared;  // Further projects, of which only turns and digests are seen.

  // The test of kind, tags and tier.
  bool Wants(const Traits& traits) const;
  // Whether a memory that dates from `time` holds at the time asked about.
  bool Holds(const Validity& validity, absl::Time time, absl::Time now) const;
};

// Ignores ASCII case. A filter that ends in a letter or digit must equal the id; any other, such as
// "chat:", is a prefix.
bool SourceMatches(std::string_view filter, std::string_view source_id);

// From `start` up to, but not including, `end`.
struct Interval {
  absl::Time start;
  absl::Time end;

  bool Contains(absl::Time time) const { return start <= time && time < end; }
  absl::Duration length() const { return end - start; }
};

}  // namespace remora::search
