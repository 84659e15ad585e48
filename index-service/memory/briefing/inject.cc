#include "index-service/memory/briefing/inject.h"

#include <algorithm>

#include "index-service/memory/briefing/reminders.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_text.h"

namespace remora::briefing {
namespace {

using storage::Connection;
using storage::Mark;
using Kind = Event::Kind;

constexpr int64_t kMostListed = 500;
constexpr std::string_view kSummaryRequest =
    "The user has set Remora to ask for one summary in each conversation. If lasting work was done, please "
    "call archive_episode with what was done, what was decided and what is still open; then finish as you "
    "would have.\n";

// What is added to a conversation's context at one event.
struct Additions {
  std::optional<Block> briefing;
  Block other;
};

absl::StatusOr<Additions> Choose(memory::Core& core, const memory::Call& call, const Event& event,
                                 const memory::InjectionLog::State& state) {
  Context context{.records = {state.records.begin(), state.records.end()}, .since = state.emptied};
  Additions additions;
  if (event.kind == Kind::kStart || event.kind == Kind::kResume ||
      (event.kind == Kind::kPrompt && state.owed_briefing)) {
    ASSIGN_OR_RETURN(additions.briefing,
                     Brief(core, event.audience, {.tokens = event.tokens, .bytes = kMostInjectedBytes}));
    context.records.insert(additions.briefing->refs.begin(), additions.briefing->refs.end());
  }
  if (event.kind == Kind::kPrompt) {
    ASSIGN_OR_RETURN(additions.other,
                     RemindOnPrompt(core, call, event.audience, context, event.prompt, event.memories));
    if (additions.briefing &&
        additions.briefing->text.size() + additions.other.text.size() > kMostInjectedBytes)
      additions.other = {};
  } else if (event.kind == Kind::kEdit) {
    ASSIGN_OR_RETURN(additions.other, RemindOnEdit(core, event.audience, context, event.files, event.root));
  }
  return additions;
}

memory::InjectionLog::Note NoteOf(const Event& event, const Additions& additions, absl::Time now) {
  memory::InjectionLog::Note note{.agent = event.audience.agent,
                                  .conversation = event.audience.conversation,
                                  .at = now,
                                  .emptied = event.kind == Kind::kStart || event.kind == Kind::kCompacting,
                                  .keeps_briefing = event.keeps_briefing};
  if (note.emptied && event.brief_on_next_prompt) note.owed_briefing = true;
  if (additions.briefing) {
    note.owed_briefing = false;
    for (const RecordRef ref : additions.briefing->refs)
      note.added.emplace_back(memory::InjectionLog::kBriefed, ref);
  }
  for (const RecordRef ref : additions.other.refs)
    note.added.emplace_back(Event::kNames[static_cast<size_t>(event.kind)], ref);
  return note;
}

// Only once that is on record, or it would ask at every stop.
absl::StatusOr<Block> AskForSummary(memory::Core& core, const Audience& audience,
                                    absl::FunctionRef<bool()> should_note) {
  ASSIGN_OR_RETURN(const auto asked, core.Read([&](Connection& snapshot) {
    return storage::MarkTable(snapshot, audience.agent).Find(Mark::kAskedForSummary, audience.conversation);
  }));
  if (asked || !should_note()) return Block();
  const absl::Status noted = core.Write([&](Connection& connection) {
    return storage::MarkTable(connection, audience.agent)
        .Put(Mark::kAskedForSummary, audience.conversation, core.now());
  });
  return noted.ok() ? Block{.text = Enclose(kSummaryRequest)} : Block();
}

}  // namespace

absl::StatusOr<Block> Inject(memory::Core& core, const memory::Call& call, const Event& event,
                             absl::FunctionRef<bool()> should_note) {
  RETURN_IF_ERROR(memory::RequireAgent(event.audience.agent));
  const bool known = !utf8::Trim(event.audience.conversation).empty();
  if (event.kind == Kind::kStop) return known ? AskForSummary(core, event.audience, should_note) : Block();
  // The hook's own conversation, not a subagent's context.
  if (known && (event.kind == Kind::kStart || event.kind == Kind::kResume || event.kind == Kind::kPrompt)) {
    using Sign = memory::OpenConversations::Sign;
    const Sign start = event.cleared ? Sign::kCleared : Sign::kStarted;
    core.conversations().NoteActive({event.audience.agent, event.audience.project.value_or(""), call.by.host},
                                    call.by.conversation,
                                    event.kind == Kind::kPrompt ? Sign::kPrompted : start, core.now());
  }
  ASSIGN_OR_RETURN(const auto state,
                   known ? core.injections().Read(event.audience.agent, event.audience.conversation)
                         : memory::InjectionLog::State());
  ASSIGN_OR_RETURN(const Additions additions, Choose(core, call, event, state));
  if (known && (additions.briefing || !additions.other.text.empty() || event.kind == Kind::kCompacting) &&
      should_note())
    core.injections().Add(NoteOf(event, additions, core.now()));

  Block block = additions.briefing.value_or(Block());
  if (!block.text.empty() && !additions.other.text.empty()) block.text += "\n";
  block.text += additions.other.text;
  block.refs.insert(block.refs.end(), additions.other.refs.begin(), additions.other.refs.end());
  return block;
}

absl::StatusOr<std::vector<Injected>> ListInjections(memory::Core& core, const std::string& agent,
                                                     const std::string& conversation) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  core.injections().Flush();
  return core.Read([&](Connection& snapshot) -> absl::StatusOr<std::vector<Injected>> {
    ASSIGN_OR_RETURN(auto injections,
                     storage::InjectionTable(snapshot, agent).Latest(conversation, kMostListed));
    std::vector<Injected> listed;
    for (storage::Injection& injection : injections) {
      ASSIGN_OR_RETURN(const std::optional<std::string> body,
                       memory::FindBody(snapshot, agent, injection.record));
      if (body) listed.push_back({std::move(injection), memory::Glimpse(*body)});
    }
    std::ranges::reverse(listed);
    return listed;
  });
}

}  // namespace remora::briefing
