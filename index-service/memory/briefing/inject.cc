#include "index-service/memory/briefing/inject.h"

#include <spdlog/spdlog.h>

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

constexpr absl::Duration kKeptFor = absl::Hours(24 * 90);
constexpr int64_t kMostListed = 500;
constexpr const char* kBriefed = "briefing";
constexpr std::string_view kSummaryRequest =
    "The user has set Remora to ask for one summary in each conversation. If lasting work was done, please "
    "call archive_episode with what was done, what was decided and what is still open; then finish as you "
    "would have.\n";

struct State {
  Context context;
  bool owed_briefing = false;
  bool asked_for_summary = false;
};

absl::StatusOr<State> ReadState(Connection& snapshot, const Audience& audience) {
  storage::MarkTable marks(snapshot, audience.agent);
  ASSIGN_OR_RETURN(const auto held,
                   storage::InjectionTable(snapshot, audience.agent).InContext(audience.conversation));
  ASSIGN_OR_RETURN(const auto compacted, marks.Find(Mark::kCompacted, audience.conversation));
  ASSIGN_OR_RETURN(const auto owed, marks.Find(Mark::kOwedBriefing, audience.conversation));
  ASSIGN_OR_RETURN(const auto asked, marks.Find(Mark::kAskedForSummary, audience.conversation));
  return State{
      .context = {.records = {held.begin(), held.end()}, .since = compacted.value_or(absl::InfinitePast())},
      .owed_briefing = owed.has_value(),
      .asked_for_summary = asked.has_value()};
}

// What is added to a conversation's context at one event.
struct Additions {
  std::optional<Block> briefing;
  Block other;
};

absl::StatusOr<Additions> Choose(memory::Core& core, const memory::Call& call, const Event& event,
                                 State state) {
  Additions additions;
  if (event.kind == Kind::kStart || event.kind == Kind::kResume ||
      (event.kind == Kind::kPrompt && state.owed_briefing)) {
    ASSIGN_OR_RETURN(additions.briefing,
                     Brief(core, event.audience, {.tokens = event.tokens, .bytes = kMostInjectedBytes}));
    state.context.records.insert(additions.briefing->refs.begin(), additions.briefing->refs.end());
  }
  if (event.kind == Kind::kPrompt) {
    ASSIGN_OR_RETURN(additions.other,
                     RemindOnPrompt(core, call, event.audience, state.context, event.prompt, event.memories));
    if (additions.briefing &&
        additions.briefing->text.size() + additions.other.text.size() > kMostInjectedBytes)
      additions.other = {};
  } else if (event.kind == Kind::kEdit) {
    ASSIGN_OR_RETURN(additions.other, RemindOnEdit(core, event.audience, state.context, event.files));
  } else if (event.kind == Kind::kStop && !state.asked_for_summary) {
    additions.other.text = Enclose(kSummaryRequest);
  }
  return additions;
}

absl::Status NoteEmptyContext(Connection& connection, const Event& event, absl::Time now) {
  const std::string& conversation = event.audience.conversation;
  storage::InjectionTable injections(connection, event.audience.agent);
  storage::MarkTable marks(connection, event.audience.agent);
  RETURN_IF_ERROR(injections.EmptyContext(conversation, event.keeps_briefing ? kBriefed : ""));
  RETURN_IF_ERROR(marks.Put(Mark::kCompacted, conversation, now));
  if (event.brief_on_next_prompt) RETURN_IF_ERROR(marks.Put(Mark::kOwedBriefing, conversation, now));
  for (const Mark mark : {Mark::kCompacted, Mark::kOwedBriefing, Mark::kAskedForSummary})
    RETURN_IF_ERROR(marks.DeleteBefore(mark, now - kKeptFor));
  return injections.DeleteBefore(now - kKeptFor);
}

absl::Status Note(Connection& connection, const Event& event, const Additions& additions, absl::Time now) {
  const std::string& conversation = event.audience.conversation;
  storage::InjectionTable injections(connection, event.audience.agent);
  storage::MarkTable marks(connection, event.audience.agent);
  if (event.kind == Kind::kStart || event.kind == Kind::kCompacting)
    RETURN_IF_ERROR(NoteEmptyContext(connection, event, now));
  if (event.kind == Kind::kStop) RETURN_IF_ERROR(marks.Put(Mark::kAskedForSummary, conversation, now));
  if (additions.briefing) {
    RETURN_IF_ERROR(marks.Delete(Mark::kOwedBriefing, conversation));
    for (const RecordRef ref : additions.briefing->refs)
      RETURN_IF_ERROR(injections.Add({conversation, now, kBriefed, ref}));
  }
  const std::string name(Event::kNames[static_cast<size_t>(event.kind)]);
  for (const RecordRef ref : additions.other.refs)
    RETURN_IF_ERROR(injections.Add({conversation, now, name, ref}));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Block> Inject(memory::Core& core, const memory::Call& call, const Event& event,
                             absl::FunctionRef<bool()> should_note) {
  RETURN_IF_ERROR(memory::RequireAgent(event.audience.agent));
  const bool known = !utf8::Trim(event.audience.conversation).empty();
  ASSIGN_OR_RETURN(
      State state,
      known ? core.Read([&](Connection& snapshot) { return ReadState(snapshot, event.audience); }) : State());
  ASSIGN_OR_RETURN(const Additions additions, Choose(core, call, event, std::move(state)));

  bool noted = false;
  if (known && (additions.briefing || !additions.other.text.empty() || event.kind == Kind::kCompacting) &&
      should_note()) {
    const absl::Status status =
        core.Write([&](Connection& connection) { return Note(connection, event, additions, core.now()); });
    noted = status.ok();
    if (!noted) spdlog::warn("an injection was not noted: {}", Message(status));
  }
  if (event.kind == Kind::kStop && !noted) return Block();  // Or it would ask at every stop.
  Block block = additions.briefing.value_or(Block());
  if (!block.text.empty() && !additions.other.text.empty()) block.text += "\n";
  block.text += additions.other.text;
  block.refs.insert(block.refs.end(), additions.other.refs.begin(), additions.other.refs.end());
  return block;
}

absl::StatusOr<std::vector<Injected>> ListInjections(memory::Core& core, const std::string& agent,
                                                     const std::string& conversation) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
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
