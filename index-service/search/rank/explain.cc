#include "index-service/search/rank/explain.h"

#include <algorithm>
#include <optional>

#include "index-service/search/rank/gate.h"

namespace remora::search {
namespace {

// An arm is shown this deep even under a smaller limit, so that the near misses can be seen.
constexpr size_t kLeastArmDepth = 10;

// The rows to which `score` gives one, best first.
std::vector<Explanation::Scored> BestOfChannel(
    const RowTable& rows, const Evidence& evidence, size_t depth,
    absl::FunctionRef<std::optional<float>(const Contender&)> score) {
  std::vector<Candidate> scored;
  for (const Contender& contender : evidence.contenders) {
    if (const std::optional<float> raw = score(contender)) scored.push_back({contender.row, *raw});
  }
  const std::span<Candidate> best = std::span(scored).first(std::min(depth, scored.size()));
  std::partial_sort(scored.begin(), scored.begin() + std::ssize(best), scored.end(), BetterCandidate{&rows});
  std::vector<Explanation::Scored> arm;
  for (const Candidate& candidate : best)
    arm.push_back({.ref = rows[candidate.row].ref(), .score = candidate.score});
  return arm;
}

std::optional<float> IfPositive(float score) { return score > 0 ? std::optional(score) : std::nullopt; }

Explanation::Numbers Parts(float score, const Votes& votes) {
  Explanation::Numbers parts = {{"words", votes.words},
                                {"meaning", votes.meaning},
                                {"exact", votes.exact},
                                {"reranker", votes.reranker},
                                {"context", score - votes.Sum()}};
  std::erase_if(parts, [](const auto& part) { return part.second == 0; });
  return parts;
}

}  // namespace

Explanation Explain(const Query& query, const RowTable& rows, const Evidence& evidence,
                    std::span<const Candidate> chosen) {
  const Gate gate(evidence, query.precision, query.min_similarity);
  Explanation explanation{.thresholds = gate.Thresholds()};
  const size_t depth = std::max(query.limit, kLeastArmDepth);
  explanation.arms["words"] =
      BestOfChannel(rows, evidence, depth, [](const Contender& c) { return IfPositive(c.bm25); });
  explanation.arms["exact"] = BestOfChannel(
      rows, evidence, depth, [](const Contender& c) { return IfPositive(static_cast<float>(c.exact)); });
  explanation.arms["meaning"] = BestOfChannel(rows, evidence, depth, [](const Contender& c) {
    return c.meaning ? std::optional(c.meaning->cosine) : std::nullopt;
  });

  std::vector<Explanation::Decision>& decisions = explanation.decisions;
  for (const auto& [row, score] : chosen) {
    explanation.fusion.push_back(
        {.ref = rows[row].ref(), .score = score, .votes = Parts(score, evidence[row].votes)});
    const Verdict verdict = gate.Judge(evidence[row]);
    decisions.push_back(
        {rows[row].ref(), verdict.passed ? verdict : Verdict{.passed = true, .signal = "neighbour"}});
  }
  for (const auto& [name, arm] : explanation.arms) {
    for (const Explanation::Scored& scored : arm) {
      if (std::ranges::find(decisions, scored.ref, &Explanation::Decision::ref) != decisions.end()) continue;
      decisions.push_back({scored.ref, gate.Judge(evidence[rows.Find(scored.ref)])});
    }
  }
  return explanation;
}

}  // namespace remora::search
