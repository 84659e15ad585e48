// The last steps of a search: from scored candidates to the few that are returned.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

#include "index-service/search/channels/candidate.h"
#include "index-service/search/channels/query.h"

namespace remora::search {

// Removes the candidates that are not valid at the time asked about, and gives their scores to their
// stand-ins (see Selection). Returns, for each stand-in whose score rose, the row that the score came from.
absl::flat_hash_map<Row, Row> PassToStandIns(const Selection& selection, const RowTable& rows,
                                             std::vector<Candidate>& candidates);

// Sorts candidates only as far as they are read. `rows` must outlive it.
class BestFirst {
 public:
  BestFirst(std::vector<Candidate> candidates, const RowTable& rows)
      : candidates_(std::move(candidates)), rows_(rows) {}

  // Lets `rescore` raise the scores of the best `count`.
  void RaiseLeaders(size_t count, absl::FunctionRef<void(std::span<Candidate>)> rescore);

  // The best that the query does not exclude, up to its limit, and after them the best of its period that are
  // not among them.
  std::vector<Candidate> Choose(const Query& query);

  // How many of the best were excluded.
  size_t passed_over() const { return passed_over_; }

 private:
  std::vector<Candidate> Take(const Query& query);
  void SortThrough(size_t count);

  std::vector<Candidate> candidates_;
  const RowTable& rows_;
  size_t sorted_ = 0;
  size_t passed_over_ = 0;
};

}  // namespace remora::search
