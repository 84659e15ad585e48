#include "index-service/memory/distill/parts.h"

#include <algorithm>
#include <set>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/distill/ledger.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::distill {
namespace {

using storage::Connection;
using storage::Memory;
using Order = storage::RecordFilter::Order;

// A part ends before the first prompt past the one, or before any turn that would take it past the other.
constexpr size_t kUsualPartBytes = 40'000;
constexpr size_t kLargestPartBytes = 80'000;
constexpr size_t kKnownBytes = 12'000;

// Newest first.
absl::StatusOr<std::vector<std::string>> ConversationsIn(Connection& snapshot, storage::RecordFilter turns) {
  turns.order = Order::kNewestFirst;
  turns.tier = Tier::kTurn;
  turns.work = false;
  std::vector<std::string> conversations;
  std::set<std::string> seen;
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(turns, [&](const Memory& turn) {
    if (seen.insert(turn.conversation).second) conversations.push_back(turn.conversation);
    return true;
  }));
  return conversations;
}

bool Continues(const UnreadPart& unread, const Passage& next) {
  return unread.project == next.project && unread.bytes + next.text.size() <= kLargestPartBytes &&
         (!next.by_user || unread.bytes < kUsualPartBytes);
}

void AddParts(const std::string& conversation, std::span<const Passage> passages,
              absl::FunctionRef<bool(const Passage&)> is_wanted, std::vector<UnreadPart>& parts) {
  bool open = false;
  for (const Passage& passage : passages) {
    const bool was_open = std::exchange(open, is_wanted(passage));
    if (!open) continue;
    if (!was_open || !Continues(parts.back(), passage))
      parts.push_back({.part = {conversation, passage.id}, .project = passage.project, .time = passage.time});
    parts.back().part.last = passage.id;
    parts.back().bytes += passage.text.size();
  }
}

absl::StatusOr<std::vector<std::string>> KnownLessons(Connection& snapshot, const std::string& agent,
                                                      const std::string& project, absl::Time now) {
  std::vector<std::string> known;
  size_t bytes = 0;
  const auto add = [&](Memory& memory) {
    const Traits& traits = memory.traits;
    const bool is_lesson = !traits.when.empty() || traits.kind == "rule" || traits.kind == "preference" ||
                           traits.kind == "decision" || traits.kind == "warning";
    if (is_lesson && traits.live() && traits.validity.At(now) == Currency::kCurrent &&
        memory.channel.empty() && bytes + memory.content.size() <= kKnownBytes &&
        !text::MayHoldCredential(memory.content)) {
      bytes += memory.content.size();
      known.push_back(std::move(memory.content));
    }
    return true;
  };
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(
      {.agent = agent, .project = project, .order = Order::kNewestFirst, .tier = Tier::kCurated}, add));
  return known;
}

}  // namespace

absl::StatusOr<std::vector<UnreadPart>> ListUnreadParts(memory::Core& core, const std::string& agent,
                                                        const std::optional<std::string>& project,
                                                        std::string_view since) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  ASSIGN_OR_RETURN(const std::optional<absl::Time> from, memory::ReadTime("since", since));
  storage::RecordFilter turns{.agent = agent, .project = project};
  if (from) turns.newer_than = storage::Cursor{*from};
  return core.Read([&](Connection& snapshot) -> absl::StatusOr<std::vector<UnreadPart>> {
    ASSIGN_OR_RETURN(const std::vector<std::string> conversations, ConversationsIn(snapshot, turns));
    Ledger ledger(snapshot, agent);
    std::vector<UnreadPart> parts;
    for (const std::string& conversation : conversations) {
      ASSIGN_OR_RETURN(const std::vector<Stretch> read, ledger.Read(conversation));
      ASSIGN_OR_RETURN(const std::vector<Passage> passages, PassagesOf(core, snapshot, agent, conversation));
      const auto is_wanted = [&](const Passage& passage) {
        return (!project || passage.project == *project) && (!from || passage.time >= *from) &&
               std::ranges::none_of(read, [&](const Stretch& stretch) { return stretch.Has(passage.id); });
      };
      AddParts(conversation, passages, is_wanted, parts);
    }
    return parts;
  });
}

absl::StatusOr<std::vector<Passage>> PassagesOf(memory::Core& core, Connection& connection,
                                                const std::string& agent, const Part& part) {
  ASSIGN_OR_RETURN(std::vector<Passage> passages, PassagesOf(core, connection, agent, part.conversation));
  std::erase_if(passages, [&](const Passage& one) { return one.id < part.first || one.id > part.last; });
  return passages;
}

absl::StatusOr<Reading> ReadPart(memory::Core& core, const std::string& agent, const Part& part) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  return core.Read([&](Connection& snapshot) -> absl::StatusOr<Reading> {
    Reading reading;
    ASSIGN_OR_RETURN(reading.passages, PassagesOf(core, snapshot, agent, part));
    if (reading.passages.empty()) return reading;
    ASSIGN_OR_RETURN(reading.known,
                     KnownLessons(snapshot, agent, reading.passages.front().project, core.now()));
    return reading;
  });
}

}  // namespace remora::distill
