// What goes into a search, and what comes out.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/store/record_ref.h"
#include "common/store/traits.h"
#include "index-service/search/channels/explanation.h"
#include "index-service/search/index/scope.h"

namespace remora::search {

// How much evidence the gate wants: one of three levels, or anything between.
struct Precision {
  float level = 0;

  static const Precision kLenient, kBalanced, kStrict;
};
inline constexpr Precision Precision::kLenient{-1};
inline constexpr Precision Precision::kBalanced{0};
inline constexpr Precision Precision::kStrict{1};

// The cosine from which the default model calls two texts related.
inline constexpr float kDefaultMinSimilarity = 0.3F;

// Rescales `cosine`, from a model whose threshold for related texts is `min_similarity`, to the default
// model's range. Fixed thresholds for cosines are on that scale.
constexpr float OnCommonScale(float cosine, float min_similarity) {
  if (min_similarity <= kDefaultMinSimilarity) return cosine;
  return 1 - (1 - cosine) * (1 - kDefaultMinSimilarity) / std::max(1 - min_similarity, 0.01F);
}

// How the rows that pass the gate are ordered.
enum class Fusion : uint8_t {
  kStandardised,    // By standardised scores and context.
  kReciprocalRank,  // By their ranks in each channel.
  kCascade,         // By one channel after another.
};

// A reranker's score for one record, as a logit.
struct Opinion {
  RecordRef ref;
  float score = 0;
};

struct Query {
  std::string text;               // Not blank.
  std::span<const float> vector;  // A unit vector from the index's model; empty when there is none.
  Scope scope;
  size_t limit = 10;
  Precision precision = Precision::kBalanced;
  float min_similarity = kDefaultMinSimilarity;    // The gate's.
  float model_similarity = kDefaultMinSimilarity;  // The cosine from which the model calls two texts related.
  float fluency = 1;                               // How well the model reads the text's script, from 0 to 1.
  absl::Time now;                                  // For dates that the text gives relative to today.
  // Rows for which this returns true are passed over before the limit applies. Asked best first, and no
  // further than needed. May be empty.
  std::function<bool(RecordRef)> excluded;
  std::span<const std::string> aliases;  // Other spellings of names in the text.
  Fusion fusion = Fusion::kStandardised;
  float rrf_k = 60;
  bool use_words = true;  // Without them, the exact channel still finds literal matches.
  // The best `limit` rows of this period are returned too, even if they rank beyond the limit.
  std::optional<Interval> period;
  bool explain = false;
  std::span<const Opinion> opinions;  // For the best rows of an earlier run of this query.
  bool exhaustive = false;  // Scores every row in full, however many: slow, and the shortlist's oracle.
};

struct Hit {
  RecordRef ref;
  float score = 0;              // The fused score; always finite.
  float words = 0;              // BM25.
  std::optional<float> cosine;  // Of the row's closest vector, if both sides have one.
  bool literal = false;         // The text holds the query, or an identifier or quoted phrase from it.
  float coverage = 0;           // The share of the query's terms that it holds, weighted by rarity.
  absl::Time time;
  std::optional<RecordRef> instead_of;  // The row that matched, which does not hold at the time asked about.
  std::optional<RecordRef> reply_to;    // The turn just before, if that asks something.
};

struct Ranking {
  std::vector<Hit> hits;  // Best first.
  size_t rows_in_scope = 0;
  size_t rows_without_vector = 0;  // Among those in scope.
  bool gate_refused = false;       // Some row shares a term with the query, but did not pass the gate.
  Explanation explanation;         // If the query asks for one.
};

// How strongly a prompt calls for a lesson, on the scale of the default model's cosines.
struct LessonHit {
  int64_t id = 0;
  float score = 0;
};

// A row that may be a duplicate or a paraphrase of some text.
struct Neighbour {
  RecordRef ref;
  std::optional<float> cosine;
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

  // Visits one record, and returns what `visit` does; true if the record is gone.
  virtual absl::StatusOr<bool> Read(RecordRef ref,
                                    absl::FunctionRef<bool(RecordRef, std::string_view text)> visit) = 0;
};

}  // namespace remora::search
