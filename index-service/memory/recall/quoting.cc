#include "index-service/memory/recall/quoting.h"

#include <numeric>

#include "common/utf8.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/text/passages.h"

namespace remora::memory {

Question QuestionOf(std::string query, std::span<const std::string> extra_terms, Embedded meaning) {
  for (const std::string& term : extra_terms) query.append("\n").append(term);
  return {.words = std::move(query), .meaning = std::move(meaning)};
}

absl::StatusOr<text::Quoter> QuoterFor(storage::Connection& snapshot, std::string_view agent,
                                       RecordRef record, std::string body, const Question& question) {
  std::vector<float> cosines;
  const size_t passages = text::Passages(body).size();
  if (!question.meaning.vectors.empty()) {
    const storage::Vector& query = question.meaning.vectors.front();
    ASSIGN_OR_RETURN(const std::vector<storage::Vector> vectors,
                     storage::VectorTable(snapshot).Find(agent, record, question.meaning.model));
    // The first is the whole text's, which is a node's only if the text has no passages.
    for (size_t i = passages == 0 ? 0 : 1; i <= passages && i < vectors.size(); ++i) {
      if (vectors[i].size() == query.size())
        cosines.push_back(std::inner_product(query.begin(), query.end(), vectors[i].begin(), 0.0F));
    }
  }
  return text::Quoter(std::move(body), question.words, std::move(cosines));
}

absl::StatusOr<std::string> Excerpt(storage::Connection& snapshot, std::string_view agent, RecordRef record,
                                    const std::string& body, const Question& question, size_t characters) {
  if (utf8::Length(body) <= characters) return body;
  ASSIGN_OR_RETURN(const text::Quoter quoter, QuoterFor(snapshot, agent, record, body, question));
  const std::string best = quoter.Best(characters - 2).content;
  return body.starts_with(utf8::Prefix(best, 20)) ? best : "…" + best;
}

absl::Status AddExcerpts(Core& core, std::string_view agent, const Question& question,
                         std::span<Recalled> rows) {
  const auto limit = static_cast<size_t>(core.settings().recall_excerpt_chars);
  if (limit == 0 || utf8::Trim(question.words).empty()) return absl::OkStatus();
  return core.Read([&](storage::Connection& snapshot) -> absl::Status {
    for (Recalled& row : rows) {
      if (!row.whole_length || row.earlier_text) continue;
      ASSIGN_OR_RETURN(std::optional<std::string> body, FindBody(snapshot, agent, *row.ref));
      if (!body) continue;  // Deleted since it was ranked.
      ASSIGN_OR_RETURN(const text::Quoter quoter,
                       QuoterFor(snapshot, agent, *row.ref, *std::move(body), question));
      row.excerpt = quoter.Best(limit).content;
      row.excerpt_basis = text::NameOf(quoter.basis());
    }
    return absl::OkStatus();
  });
}

}  // namespace remora::memory
