#include "index-service/search/rank/choice.h"

#include <algorithm>
#include <iterator>

namespace remora::search {

absl::flat_hash_map<Row, Row> PassToStandIns(const Selection& selection, const RowTable& rows,
                                             std::vector<Candidate>& candidates) {
  absl::flat_hash_map<Row, Row> replaced;
  if (selection.stand_ins.empty()) return replaced;
  absl::flat_hash_map<Row, Candidate> best;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    const auto stand_in = selection.stand_ins.find(candidate.row);
    if (stand_in == selection.stand_ins.end()) return false;
    Candidate& leader = best.try_emplace(stand_in->second, candidate).first->second;
    if (BetterCandidate{&rows}(candidate, leader)) leader = candidate;
    return true;
  });
  for (Candidate& candidate : candidates) {
    const auto passed = best.extract(candidate.row);
    if (!passed || passed.mapped().score <= candidate.score) continue;
    candidate.score = passed.mapped().score;
    replaced[candidate.row] = passed.mapped().row;
  }
  for (const auto& [row, matched] : best) {
    candidates.push_back({row, matched.score});
    replaced[row] = matched.row;
  }
  return replaced;
}

void BestFirst::RaiseLeaders(size_t count, absl::FunctionRef<void(std::span<Candidate>)> rescore) {
  SortThrough(count);
  const std::span<Candidate> leaders = std::span(candidates_).first(sorted_);
  rescore(leaders);
  std::ranges::sort(leaders, BetterCandidate{&rows_});
}

std::vector<Candidate> BestFirst::Choose(const Query& query) {
  std::vector<Candidate> chosen = Take(query);
  if (!query.period) return chosen;
  std::vector<Candidate> within;
  std::ranges::copy_if(candidates_, std::back_inserter(within),
                       [&](const Candidate& c) { return query.period->Contains(rows_[c.row].time()); });
  for (const Candidate& candidate : BestFirst(std::move(within), rows_).Take(query)) {
    if (std::ranges::find(chosen, candidate.row, &Candidate::row) == chosen.end())
      chosen.push_back(candidate);
  }
  return chosen;
}

std::vector<Candidate> BestFirst::Take(const Query& query) {
  std::vector<Candidate> taken;
  for (size_t rank = 0; rank < candidates_.size() && taken.size() < query.limit; ++rank) {
    if (rank >= sorted_) SortThrough(4 * (rank + 1));
    const Candidate& candidate = candidates_[rank];
    if (query.excluded && query.excluded(rows_[candidate.row].ref())) {
      ++passed_over_;
    } else {
      taken.push_back(candidate);
    }
  }
  return taken;
}

void BestFirst::SortThrough(size_t count) {
  count = std::min(count, candidates_.size());
  const std::span<Candidate> rest = std::span(candidates_).subspan(sorted_);
  std::ranges::partial_sort(rest, rest.first(count - sorted_).end(), BetterCandidate{&rows_});
  sorted_ = count;
}

}  // namespace remora::search
