#include "index-service/memory/compact/period_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "index-service/memory/briefing/period_answer.h"
#include "index-service/memory/compact/page.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/memory/recall/asked_query.h"

namespace remora::compact {
namespace {

constexpr int64_t kFewestTokensOfConversation = 60;
constexpr std::string_view kMoreOfPeriod =
    "Left out: earlier ones (limit, max_tokens, or a shorter period).\n";

std::string MarksOfConversation(const storage::Episode& digest, const memory::RecallQuery& query,
                                const ClientZone& zone) {
  constexpr size_t kChars = 60;
  std::string marks = absl::FormatTime("%Y-%m-%d %H:%M, ", zone.OnWall(digest.time(), digest.timestamp()),
                                       absl::UTCTimeZone());
  marks += digest.is_digest() ? memory::Glimpse(digest.host, kChars) : "the agent's summary";
  if (!digest.project.empty() && query.scope.project != digest.project)
    marks += ", in " + memory::Glimpse(digest.project, kChars);
  return briefing::Inert(marks);
}

}  // namespace

absl::StatusOr<std::string> ListPeriod(memory::Core& core, const memory::RecallQuery& query,
                                       int64_t max_tokens, const ClientZone& zone) {
  RETURN_IF_ERROR(memory::CheckProject(query.scope.project.value_or("")));
  history::ListQuery wanted = memory::ListingOfPeriod(query);
  const std::string days = history::DaysInWords(wanted.period, zone);
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<std::string> {
    std::string text = fmt::format("Conversations {}, latest first (read_conversation reads one):\n", days);
    int64_t left = max_tokens - TokensOf(text) - TokensOf(kMoreOfPeriod);
    wanted.limit = std::min(wanted.limit, static_cast<size_t>(left / kFewestTokensOfConversation));
    ASSIGN_OR_RETURN(const history::Listing listing, history::List(snapshot, wanted));
    if (listing.conversations.empty()) return fmt::format("No conversation was captured {}.", days);
    int64_t to_come = std::ssize(listing.conversations);
    bool has_more = !listing.next_cursor.empty();
    for (const history::Listed& listed : listing.conversations) {
      ASSIGN_OR_RETURN(const auto lines, briefing::SafeLines(core, snapshot, listed.digest));
      const int64_t share = left / to_come--;
      std::string line;
      for (int64_t characters = 4 * share; characters > 0; characters = characters * 7 / 8) {
        line = fmt::format("- {} ({}): {}\n", listed.digest.ref().ToString(),
                           MarksOfConversation(listed.digest, query, zone),
                           briefing::Inert(briefing::InOneLine(lines, static_cast<size_t>(characters))));
        if (TokensOf(line) <= share) break;
      }
      if (TokensOf(line) > left) {
        has_more = true;
        break;
      }
      left -= TokensOf(line);
      text += line;
    }
    if (has_more) text += kMoreOfPeriod;
    text.pop_back();
    return text;
  });
}

}  // namespace remora::compact
