#include "index-service/memory/core/statement_finder.h"

#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {

std::vector<text::Statement> StatementFinder::Find(const text::Exchange& exchange) {
  constexpr absl::Duration kPatience = absl::Seconds(2);
  const auto embed = [&](std::span<const std::string> sentences) {
    absl::StatusOr<Embedded> embedded =
        core_.vectorizer().Embed(sentences, embed::Purpose::kDocument, Within(kPatience, deadline_));
    has_failed_ = !embedded.ok();
    return std::move(embedded).value_or(Embedded()).vectors;
  };
  const std::string model = has_failed_ ? "" : core_.vectorizer().state().model;
  return text::FindStatements(exchange, {model, embed});
}

absl::StatusOr<std::string> ReplyBefore(storage::Connection& snapshot, const std::string& agent,
                                        const std::string& conversation, absl::Time time) {
  std::string reply;
  if (conversation.empty()) return reply;
  storage::RecordFilter earlier = TurnsOf(agent, conversation);
  earlier.order = storage::RecordFilter::Order::kNewestFirst;
  earlier.older_than = {time, INT64_MAX};
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(earlier, [&](storage::Memory& turn) {
    if (!IsUsersTurn(turn)) reply = std::move(turn.content);
    return false;
  }));
  return reply;
}

}  // namespace remora::memory
