#pragma once

#include <span>
#include <string>
#include <string_view>

#include "index-service/memory/core/core.h"
#include "index-service/memory/recall/recalled.h"
#include "index-service/text/quoter.h"

namespace remora::memory {

// What quotes are chosen for.
struct Question {
  std::string words;  // The query, with any other spellings of what it names.
  Embedded meaning;   // The query's vector, if there is one.
};

Question QuestionOf(std::string query, std::span<const std::string> extra_terms, Embedded meaning);

// A quoter of `body`, which must be what `record` says in `snapshot`. It uses the passage vectors that the
// store holds and embeds nothing, so a record that awaits them is quoted by words.
absl::StatusOr<text::Quoter> QuoterFor(storage::Connection& snapshot, std::string_view agent,
                                       RecordRef record, std::string body, const Question& question);

// Gives each row that was cut to a preview its excerpt, unless the question is blank.
absl::Status AddExcerpts(Core& core, std::string_view agent, const Question& question,
                         std::span<Recalled> rows);

// `body` if it has at most `characters`, else the part of that size that best answers `question`.
absl::StatusOr<std::string> Excerpt(storage::Connection& snapshot, std::string_view agent, RecordRef record,
                                    const std::string& body, const Question& question, size_t characters);

}  // namespace remora::memory
