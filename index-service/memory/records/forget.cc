#include "index-service/memory/records/forget.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "index-service/memory/changes/eraser.h"
#include "index-service/memory/changes/turn_ids.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/resident/snapshots.h"
#include "index-service/storage/tables/association_table.h"
#include "index-service/storage/tables/injection_table.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/storage/tables/undo_table.h"
#include "index-service/storage/tables/version_table.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Mark;
using storage::Memory;

// In the order in which a dry run shows them. Receipts hold their counts in it, too.
enum What : uint8_t { kMemory, kEdit, kEpisode, kDigest, kCandidate, kTurn };
constexpr std::array<std::string_view, 6> kNames = {"memory", "edit",      "episode",
                                                    "digest", "candidate", "turn"};
constexpr size_t kRowsShown = 100;

What WhatIs(const Memory& memory) {
  if (memory.traits.tier == Tier::kCurated) return kMemory;
  return memory.traits.tier == Tier::kTurn ? kTurn : kCandidate;
}

struct ForgetCounts {
  std::array<int64_t, kNames.size()> by_what{};
  int64_t locked = 0;
  std::vector<int64_t> not_found;  // Indexes into the query's refs.

  auto ReceiptFields() { return std::tie(by_what, locked, not_found); }
};

// What a query would erase.
struct Plan {
  void Add(const Memory& memory) {
    if (!Add(memory.ref(), WhatIs(memory), memory.content, memory.locked)) return;
    if (memory.traits.tier == Tier::kTurn) conversations.insert(memory.conversation);
  }
  void Add(const Episode& episode) {
    Add(episode.ref(), episode.is_digest() ? kDigest : kEpisode, episode.summary, false);
  }
  // An older memory that a conversation only edited gets its earlier text back.
  void AddEdit(Memory memory, storage::Version earlier) {
    Add(memory.ref(), kEdit, memory.content, memory.locked);
    memory.content = std::move(earlier.content);
    memory.provenance = std::move(earlier.provenance);
    reverted.push_back(std::move(memory));
  }
  bool Add(RecordRef ref, What what, std::string_view text, bool is_locked) {
    if (what != kEdit && !records.insert(ref).second) return false;
    ++counts.by_what[what];
    if (is_locked) ++counts.locked;
    if (shown[what].size() < kRowsShown) shown[what].push_back({ref, kNames[what], Glimpse(text), is_locked});
    return true;
  }

  std::set<RecordRef> records;
  std::vector<Memory> reverted;
  std::set<std::string> conversations;
  ForgetCounts counts;
  std::array<std::vector<Forgotten::Row>, kNames.size()> shown;
};

// What is erased with a memory: hidden rows with the same text (superseded, retired or candidates), the turn
// that it came from, and everything else taken from that turn.
absl::Status PlanRelated(Connection& connection, const Memory& memory, Plan& plan) {
  ASSIGN_OR_RETURN(const std::vector<Memory> copies,
                   storage::MemoryTable(connection).WithText(memory.agent, memory.content));
  for (const Memory& copy : copies) {
    if (!copy.traits.live() && (memory.project.empty() || copy.project == memory.project)) plan.Add(copy);
  }
  const std::string_view turn = TurnOf(memory.msg_id);
  if (turn.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Memory> derived,
                   storage::MemoriesWithMsgIdFrom(connection, memory.agent, turn));
  for (const Memory& row : derived) plan.Add(row);
  return absl::OkStatus();
}

absl::Status PlanRelated(Connection& /*connection*/, const Episode& /*episode*/, Plan& /*plan*/) {
  return absl::OkStatus();
}

// The latest text of `memory` from another conversation.
absl::StatusOr<std::optional<storage::Version>> TextFromElsewhere(Connection& connection,
                                                                  const Memory& memory) {
  ASSIGN_OR_RETURN(std::vector<storage::Version> versions,
                   storage::VersionTable(connection).Of(memory.agent, memory.id));
  std::erase_if(versions, [&](const storage::Version& version) {
    return version.provenance.conversation == memory.provenance.conversation;
  });
  return versions.empty() ? std::nullopt : std::optional(versions.back());
}

absl::Status PlanRefs(Connection& connection, const ForgetQuery& query, Plan& plan) {
  for (size_t place = 0; place < query.refs.size(); ++place) {
    const std::optional<RecordRef> ref = RecordRef::Parse(query.refs[place]);
    if (!ref)
      return InvalidArgument("{} is no ref; they look like mem:12 and ep:3", Glimpse(query.refs[place], 40));
    const auto add = [&](const auto& record) {
      plan.Add(record);
      return PlanRelated(connection, record, plan);
    };
    ASSIGN_OR_RETURN(const std::optional<absl::Status> added, WithRecord(connection, query.agent, *ref, add));
    if (!added) plan.counts.not_found.push_back(static_cast<int64_t>(place));
    RETURN_IF_ERROR(added.value_or(absl::OkStatus()));
  }
  return absl::OkStatus();
}

absl::StatusOr<Plan> MakePlan(Connection& connection, const ForgetQuery& query) {
  Plan plan;
  if (!query.refs.empty()) {
    RETURN_IF_ERROR(PlanRefs(connection, query, plan));
    return plan;
  }
  const auto named = [&](const auto& record) {
    return query.project.empty() ? record.conversation == query.conversation
                                 : record.project == query.project;
  };
  RETURN_IF_ERROR(
      storage::MemoryTable(connection).ForEach({.agent = query.agent}, [&](Memory& memory) -> absl::Status {
        if (named(memory)) plan.Add(memory);
        if (named(memory) || !query.project.empty() || memory.provenance.conversation != query.conversation)
          return absl::OkStatus();
        ASSIGN_OR_RETURN(std::optional<storage::Version> earlier, TextFromElsewhere(connection, memory));
        if (earlier) {
          plan.AddEdit(std::move(memory), *std::move(earlier));
        } else {
          plan.Add(memory);
        }
        return absl::OkStatus();
      }));
  RETURN_IF_ERROR(storage::EpisodeTable(connection).Walk({.agent = query.agent}, [&](const Episode& episode) {
    if (named(episode)) plan.Add(episode);
    return true;
  }));
  return plan;
}

absl::Status EraseTraces(Connection& connection, const storage::LockedAgent& agent, const ForgetQuery& query,
                         const Plan& plan, absl::Time now) {
  storage::MarkTable marks(connection, agent.id);
  storage::UndoTable undo(connection);
  if (!query.project.empty()) {
    RETURN_IF_ERROR(marks.Put(Mark::kForgottenProject, query.project, now));
    RETURN_IF_ERROR(undo.ForgetProject(agent, query.project));
    RETURN_IF_ERROR(storage::AssociationTable(connection).DeleteProject(agent, query.project));
  } else {
    RETURN_IF_ERROR(undo.ForgetConversation(agent, query.conversation));
  }
  for (const std::string& conversation :
       query.project.empty() ? std::set{query.conversation} : plan.conversations) {
    RETURN_IF_ERROR(marks.Put(Mark::kForgottenConversation, conversation, now));
    RETURN_IF_ERROR(storage::InjectionTable(connection, agent.id).Delete(conversation));
  }
  RETURN_IF_ERROR(BreakSeal(connection, agent.id));
  return QueueScrub(connection, now);
}

absl::Status ApplyPlan(Core& core, Connection& connection, const storage::LockedAgent& agent,
                       const ForgetQuery& query, const Plan& plan) {
  if (plan.counts.locked > 0 && !query.include_locked) {
    return FailedPrecondition(
        "nothing was erased, because {} of these memories are locked; unlock them, or include "
        "the locked ones",
        plan.counts.locked);
  }
  if (!query.conversation.empty())
    RETURN_IF_ERROR(storage::VersionTable(connection).DeleteWrittenIn(agent, query.conversation));
  for (const Memory& memory : plan.reverted) {
    RETURN_IF_ERROR(storage::VersionTable(connection).DropLatest(agent, memory.id, memory.content));
    RETURN_IF_ERROR(storage::MemoryTable(connection).Replace(agent, memory));
    RETURN_IF_ERROR(core.vectorizer().Save(connection, agent, memory.ref(), {}).status());
  }
  Eraser eraser(core, connection, agent);
  for (const RecordRef record : plan.records) RETURN_IF_ERROR(eraser.Erase(record));
  RETURN_IF_ERROR(eraser.Finish());
  return query.refs.empty() ? EraseTraces(connection, agent, query, plan, core.now()) : absl::OkStatus();
}

Forgotten Report(const ForgetCounts& counts, const ForgetQuery& query) {
  Forgotten forgotten{.locked = counts.locked};
  for (size_t what = 0; what < kNames.size(); ++what) {
    if (counts.by_what[what] > 0) forgotten.counts[kNames[what]] = counts.by_what[what];
  }
  for (const int64_t index : counts.not_found) {
    if (std::cmp_less(index, query.refs.size())) forgotten.not_found.push_back(query.refs[index]);
  }
  return forgotten;
}

}  // namespace

absl::StatusOr<Forgotten> Forget(Core& core, const Call& call, const ForgetQuery& query) {
  RETURN_IF_ERROR(RequireAgent(query.agent));
  if (std::ranges::count(std::array{query.refs.empty(), query.conversation.empty(), query.project.empty()},
                         false) != 1)
    return InvalidArgument("name what to forget by one of refs, conversation and project");
  if (query.dry_run) {
    ASSIGN_OR_RETURN(const Plan plan,
                     core.Read([&](Connection& snapshot) { return MakePlan(snapshot, query); }));
    Forgotten forgotten = Report(plan.counts, query);
    for (const auto& rows : plan.shown) forgotten.rows.insert(forgotten.rows.end(), rows.begin(), rows.end());
    forgotten.rows.resize(std::min(forgotten.rows.size(), kRowsShown));
    return forgotten;
  }
  const auto write = [&](Connection& connection) -> absl::StatusOr<ForgetCounts> {
    ASSIGN_OR_RETURN(const storage::LockedAgent agent, storage::ChangeLog(connection).Lock(query.agent));
    ASSIGN_OR_RETURN(const Plan plan, MakePlan(connection, query));
    RETURN_IF_ERROR(ApplyPlan(core, connection, agent, query, plan));
    return plan.counts;
  };
  ASSIGN_OR_RETURN(const ForgetCounts counts, core.WriteOnce(call, write));
  Forgotten forgotten = Report(counts, query);
  // A conversation or a project may have left only earlier texts, which are not counted. If this fails, the
  // task that has been queued will see to it.
  if (!forgotten.counts.empty() || query.refs.empty()) core.Scrub().IgnoreError();
  return forgotten;
}

}  // namespace remora::memory
