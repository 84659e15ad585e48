#include "index-service/memory/distill/passages.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/own_words.h"
#include "index-service/text/secrets/secrets.h"
#include "index-service/text/small_talk.h"
#include "index-service/text/statements/statements.h"

namespace remora::distill {
namespace {

using storage::Connection;
using storage::Memory;
using storage::Voice;

// Trimmed, with one space for each run of white space.
std::string Squeezed(std::string_view text) {
  std::string squeezed;
  bool gap = false;
  for (size_t position = 0; position < text.size();) {
    const size_t start = position;
    if (utf8::IsSpace(utf8::Next(text, position))) {
      gap = !squeezed.empty();
      continue;
    }
    if (std::exchange(gap, false)) squeezed += ' ';
    squeezed += text.substr(start, position - start);
  }
  return squeezed;
}

std::string WithoutCitedLines(const std::string& prompt) {
  std::string own;
  std::string fence;
  const std::vector<std::string> lines = absl::StrSplit(prompt, '\n');
  for (const std::string_view whole : lines) {
    const std::string_view line = utf8::Trim(whole);
    if (!fence.empty()) {
      if (line.starts_with(fence)) fence.clear();
    } else if (line.starts_with("```") || line.starts_with("~~~")) {
      fence = line.substr(0, line.find_first_not_of(line.front()));
    } else if (!line.starts_with('>')) {
      own.append(line).append("\n");
    }
  }
  return own;
}

bool EndsInsideQuotationMarks(std::string_view text) {
  const size_t opening = text.rfind("“");
  return std::ranges::count(text, '"') % 2 == 1 ||
         (opening != std::string_view::npos && text.find("”", opening) == std::string_view::npos);
}

// Whether what stands at `quote`, after `before`, is all between one pair of quotation marks.
bool IsCited(std::string_view before, std::string_view quote) {
  const bool opens = quote.starts_with('"') || quote.starts_with("“");
  if (!opens) return EndsInsideQuotationMarks(before);
  const size_t closing = std::min(quote.find('"', 1), quote.find("”"));
  return closing == std::string_view::npos || quote.size() - closing <= std::string_view("”.").size();
}

// Oldest first.
absl::StatusOr<std::vector<Memory>> WholeTurns(Connection& connection, const std::string& agent,
                                               const std::string& conversation) {
  std::vector<Memory> turns;
  RETURN_IF_ERROR(
      storage::MemoryTable(connection).Walk(memory::TurnsOf(agent, conversation), [&](Memory& piece) {
        const std::string_view turn = storage::TurnOf(piece.msg_id);
        if (turn.empty()) return true;
        if (!turns.empty() && storage::TurnOf(turns.back().msg_id) == turn) {
          turns.back().content += piece.content;
        } else {
          turns.push_back(std::move(piece));
        }
        return true;
      }));
  return turns;
}

// Empty if none of it is to be shown.
std::string ShownOf(const Memory& turn) {
  if (text::MayHoldCredential(turn.content)) return "";
  if (turn.voice == Voice::kAgent) return text::IsNarration(turn.content) ? "" : turn.content;
  if (turn.voice != Voice::kPasted) return turn.voice == Voice::kTyped ? turn.content : "";
  // If only the editor could tell that it was pasted, no word of it is known to be the user's.
  std::string own = text::OwnWords(turn.content);
  return own.size() < turn.content.size() ? own : "";
}

absl::Status CutOutdated(Connection& connection, const memory::FormerTexts::Set& former, absl::Time now,
                         Passage& passage) {
  if (former.empty()) return absl::OkStatus();
  for (std::string* const words : {&passage.text, &passage.own}) {
    const text::Prose prose(*words);
    ASSIGN_OR_RETURN(const std::optional<memory::Outdated> outdated,
                     former.Check(connection, prose, passage.project, passage.time, now));
    if (outdated) *words = prose.Without(outdated->sentences);
  }
  return absl::OkStatus();
}

}  // namespace

bool Passage::Has(std::string_view quote) const {
  return Squeezed(text).find(Squeezed(quote)) != std::string::npos;
}

bool Passage::HasFromUser(std::string_view quote) const {
  const std::string said = Squeezed(own);
  const std::string sought = Squeezed(quote);
  for (size_t at = said.find(sought); at != std::string::npos; at = said.find(sought, at + 1)) {
    if (!IsCited(std::string_view(said).substr(0, at), sought)) return true;
  }
  return false;
}

absl::StatusOr<std::vector<Passage>> PassagesOf(memory::Core& core, Connection& connection,
                                                const std::string& agent, const std::string& conversation) {
  std::vector<Passage> passages;
  if (conversation.empty()) return passages;
  ASSIGN_OR_RETURN(const std::vector<Memory> turns, WholeTurns(connection, agent, conversation));
  ASSIGN_OR_RETURN(const auto former, core.former_texts().Of(connection, agent));
  bool scripted = false;
  size_t first_reply = 0;  // To the latest prompt.
  for (const Memory& turn : turns) {
    const bool by_user = memory::IsUsersTurn(turn);
    if (by_user) {
      scripted = turn.voice == Voice::kScripted;
      const bool objects = text::Objects(turn.content);
      for (size_t i = first_reply; i < passages.size(); ++i) passages[i].objected_to = objects;
    }
    Passage passage{.id = turn.id,
                    .turn = std::string(storage::TurnOf(turn.msg_id)),
                    .project = turn.project,
                    .timestamp = turn.timestamp,
                    .time = turn.time(),
                    .by_user = by_user,
                    .text = scripted ? "" : ShownOf(turn)};
    if (by_user) passage.own = WithoutCitedLines(passage.text);
    RETURN_IF_ERROR(CutOutdated(connection, *former, core.now(), passage));
    if (!utf8::Trim(passage.text).empty()) passages.push_back(std::move(passage));
    if (by_user) first_reply = passages.size();
  }
  std::ranges::sort(passages, {}, &Passage::id);
  return passages;
}

}  // namespace remora::distill
