#include "index-service/memory/recall/rerank.h"

#include "common/utf8.h"
#include "index-service/storage/tables/record_text.h"

namespace remora::memory {
namespace {

// The model's time grows with the text, and it was trained on passages of about this length.
constexpr size_t kLongestText = 480;
constexpr absl::Duration kPatience = absl::Seconds(10);

// An answer seldom repeats what it answers, so the reranker reads that first: the last question of the turn
// before.
absl::StatusOr<std::string> QuestionBefore(storage::Connection& snapshot, std::string_view agent,
                                           const search::Hit& hit) {
  constexpr size_t kLongestQuestion = 160;
  if (!hit.reply_to) return "";
  ASSIGN_OR_RETURN(const std::optional<std::string> body, FindBody(snapshot, agent, *hit.reply_to));
  const size_t end = body ? body->rfind('?') : std::string::npos;
  if (end == std::string::npos) return "";
  const size_t begin = body->find_last_of(".!\n", end) + 1;  // Without one, npos + 1 is the start.
  return end - begin < kLongestQuestion ? body->substr(begin, end + 1 - begin) + " " : "";
}

}  // namespace

bool RerankerReads(std::string_view text) {
  constexpr float kLeastLatinShare = 0.5F;
  return text::LatinShare(text) >= kLeastLatinShare;
}

absl::StatusOr<std::vector<search::Opinion>> Rerank(Core& core, storage::Connection& snapshot,
                                                    std::string_view agent, const Question& question,
                                                    std::span<const search::Hit> hits, absl::Time deadline) {
  std::vector<search::Opinion> opinions;
  std::vector<std::string> texts;
  for (const search::Hit& hit : hits) {
    const RecordRef matched = hit.instead_of.value_or(hit.ref);
    ASSIGN_OR_RETURN(std::optional<std::string> body, FindBody(snapshot, agent, matched));
    if (!body) continue;  // The index is ahead of the snapshot.
    if (!RerankerReads(*body)) continue;
    if (utf8::Length(*body) > kLongestText) {
      ASSIGN_OR_RETURN(const text::Quoter quoter,
                       QuoterFor(snapshot, agent, matched, *std::move(body), question));
      body = quoter.Around(kLongestText).content;
    }
    opinions.push_back({.ref = matched});
    ASSIGN_OR_RETURN(const std::string opening, QuestionBefore(snapshot, agent, hit));
    texts.push_back(opening + *body);
  }
  ASSIGN_OR_RETURN(const std::vector<float> scores,
                   core.reranker().Score(question.words, texts, Within(kPatience, deadline)));
  for (size_t i = 0; i < scores.size(); ++i) opinions[i].score = scores[i];
  return opinions;
}

}  // namespace remora::memory
