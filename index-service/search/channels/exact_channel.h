#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "index-service/search/channels/query.h"
#include "index-service/search/channels/word_channel.h"
#include "index-service/search/index/row.h"
#include "index-service/search/index/row_table.h"
#include "index-service/text/literals.h"

namespace remora::search {

// How literally a row matches, in rising order. Any match passes the gate.
enum class Exactness : uint8_t {
  kNone,
  kRareName,     // It holds a name from the query, or an alias of one, that few rows do.
  kCommon,       // It holds a literal so common that the probe stopped early.
  kDistinctive,  // It holds the whole query, or an identifier or a quoted phrase from it.
};

// The channel that compares text, for one query. The finder proposes rows and each is verified here. The
// number of probes, and of rows read in each, is bounded.
class ExactChannel {
 public:
  // The arguments must outlive the channel.
  ExactChannel(const Query& query, const RowTable& rows, const Selection& selection, TextFinder& finder);

  // Gives postings, at a discount, to the terms that no row holds but that are part of a longer word.
  absl::Status CompleteTerms(std::span<QueryTerm> terms);

  // By row. `terms` are the query's own, and `words` their scores with the aliases'.
  absl::StatusOr<std::vector<Exactness>> Match(std::span<const QueryTerm> terms, const WordScores& words);

 private:
  struct Found {
    std::vector<Row> rows;
    bool complete = true;
  };

  using Visitor = absl::FunctionRef<bool(RecordRef, std::string_view text)>;

  // Collects the rows that contain `fragment`, among the texts that `offer` passes to its visitor.
  absl::StatusOr<Found> Verify(std::string_view fragment, text::Anchor anchor,
                               absl::FunctionRef<absl::Status(Visitor)> offer);
  absl::StatusOr<Found> Find(std::string_view fragment, text::Anchor anchor,
                             absl::FunctionRef<bool(Row)> eligible);
  absl::StatusOr<Found> FindWholeQuery(std::span<const QueryTerm> terms, const WordScores& words);
  absl::Status MatchAliases(const WordScores& words, std::span<Exactness> matches);

  const Query& query_;
  const RowTable& rows_;
  const Selection& selection_;
  TextFinder& finder_;
  const std::string_view bare_query_;
  const std::vector<std::string> literals_;
};

}  // namespace remora::search
