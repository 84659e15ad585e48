#include "index-service/memory/rerank.h"

#include "common/utf8.h"
#include "index-service/memory/record_text.h"

namespace remora::memory {
namespace {

// The model's time grows with the text, and it was trained on passages of about this length.
constexpr size_t kLongestText = 480;
constexpr absl::Duration kPatience = absl::Seconds(10);

}  // namespace

absl::StatusOr<std::vector<search::Opinion>> Rerank(Core& core, storage::Connection& snapshot,
                                                    std::string_view agent, const Question& question,
                                                    std::span<const search::Hit> hits, absl::Time deadline) {
  std::vector<search::Opinion> opinions;
  std::vector<std::string> texts;
  for (const search::Hit& hit : hits) {
    const RecordRef matched = hit.instead_of.value_or(hit.ref);
    ASSIGN_OR_RETURN(std::optional<std::string> body, FindBody(snapshot, agent, matched));
    if (!body) continue;  // The index is ahead of the snapshot.
    if (utf8::Length(*body) > kLongestText) {
      ASSIGN_OR_RETURN(const text::Quoter quoter,
                       QuoterFor(snapshot, agent, matched, *std::move(body), question));
      body = quoter.Around(kLongestText).content;
    }
    opinions.push_back({.ref = matched});
    texts.push_back(*std::move(body));
  }
  ASSIGN_OR_RETURN(const std::vector<float> scores,
                   core.reranker().Score(question.words, texts, Within(kPatience, deadline)));
  for (size_t i = 0; i < scores.size(); ++i) opinions[i].score = scores[i];
  return opinions;
}

}  // namespace remora::memory
