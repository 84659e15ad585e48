// What goes into a search, and what comes out.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/record_ref.h"

namespace remora::search {

// The rows that a search may see. It applies before any ranking or cut.
struct Scope {
  std::optional<std::string> project;  // Unset: every project. Otherwise that one and the global pool, "".
  std::string channel;                 // Empty: every channel. Otherwise that one and the global one, "".
  // Unless empty, keeps the memories whose source id passes SourceMatches, and hides episodes unless a
  // channel is named.
  std::string source;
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

// How much evidence the gate wants.
enum class Precision : uint8_t { kLenient, kBalanced, kStrict };

struct Query {
  std::string text;               // Not blank.
  std::span<const float> vector;  // A unit vector from the index's model; empty when there is none.
  Scope scope;
  size_t limit = 10;
  Precision precision = Precision::kBalanced;
  float min_similarity = 0.3F;  // The cosine from which the model calls two texts related.
  absl::Time now;               // For dates that the text gives relative to today.
  // Rows for which this returns true are passed over before the limit applies. Asked best first, and no
  // further than needed. May be empty.
  std::function<bool(RecordRef)> excluded;
};

struct Hit {
  RecordRef ref;
  float score = 0;              // The fused, standardised score; always finite.
  float words = 0;              // BM25.
  std::optional<float> cosine;  // Of the row's closest vector, if both sides have one.
  bool literal = false;         // The text holds the query, or an identifier or quoted phrase from it.
};

struct Ranking {
  std::vector<Hit> hits;  // Best first.
  size_t rows_in_scope = 0;
  size_t rows_without_vector = 0;  // Among those in scope.
};

// The index holds no text; this is how the exact channel reaches it.
class TextFinder {
 public:
  virtual ~TextFinder() = default;

  // Visits the agent's records that may contain `fragment`, ignoring case, newest first within each kind,
  // until `visit` returns false. Rows for which `wanted` is false are skipped unread. Candidates are only
  // proposed: the caller verifies them. An episode's text is its summary, a newline and its keywords.
  // Three characters or more use a trigram index (about 1 ms at 100,000 rows); fewer scan the table.
  virtual absl::Status Propose(std::string_view fragment, absl::FunctionRef<bool(RecordRef)> wanted,
                               absl::FunctionRef<bool(RecordRef, std::string_view text)> visit) = 0;
};

}  // namespace remora::search
