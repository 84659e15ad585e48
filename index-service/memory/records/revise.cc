#include "index-service/memory/records/revise.h"

#include <set>

#include "index-service/memory/changes/supersede.h"
#include "index-service/memory/changes/undo.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/memory/records/memories.h"
#include "index-service/storage/tables/mark_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Memory;
using Action = Change::Action;

absl::StatusOr<bool> HasSteps(Connection& connection, const std::string& agent, int64_t run) {
  ASSIGN_OR_RETURN(const auto steps, storage::UndoTable(connection).Steps(run, agent, INT64_MAX, 1));
  return !steps.empty();
}

// `earlier_run` if that can still be undone, else a new one.
absl::StatusOr<int64_t> RunFor(Connection& connection, const std::string& agent, int64_t earlier_run,
                               std::string_view reason, absl::Time now) {
  ASSIGN_OR_RETURN(const bool continues, HasSteps(connection, agent, earlier_run));
  if (continues) return earlier_run;
  return storage::UndoTable(connection).AddRun(reason.empty() ? "revise" : reason, now);
}

class Revision {
 public:
  Revision(Core& core, const Call& call, Connection& connection, const storage::LockedAgent& agent,
           int64_t run)
      : core_(core),
        call_(call),
        connection_(connection),
        agent_(agent),
        run_(run),
        reviser_(core, connection, agent, run) {}

  absl::StatusOr<Revised> MakeAll(std::span<const Change> changes) {
    Revised revised;
    for (size_t place = 0; place < changes.size(); ++place) {
      const absl::StatusOr<int64_t> id = Make(changes[place]);
      if (!id.ok())
        return changes.size() == 1 ? id.status() : Annotate(id.status(), fmt::format("changes[{}]", place));
      revised.ids.push_back(*id);
    }
    ASSIGN_OR_RETURN(const bool undoable, HasSteps(connection_, agent_.id, run_));
    if (undoable) revised.run = run_;
    return revised;
  }

 private:
  absl::StatusOr<int64_t> Make(const Change& change) {
    RETURN_IF_ERROR(CheckProject(change.project.value_or("")));
    if (change.action == Action::kAdd) return Add(Memory(), change);
    ASSIGN_OR_RETURN(Memory memory, FindOwned<Memory>(connection_, {agent_.id, change.id}));
    if (change.expected_content && change.expected_content != memory.content)
      return absl::AbortedError(fmt::format("{} has been changed meanwhile", memory.ref().ToString()));
    if (change.action == Action::kSupersede) return Supersede(memory, change);
    RETURN_IF_ERROR(ChangeInPlace(std::move(memory), change));
    return change.id;
  }

  absl::Status ChangeInPlace(Memory memory, const Change& change) {
    if (change.action == Action::kKeepBoth) {
      RETURN_IF_ERROR(FindOwned<Memory>(connection_, {agent_.id, change.other}).status());
      return storage::MarkTable(connection_, agent_.id)
          .Put(storage::Mark::kKeptBoth, storage::PairOf(change.id, change.other), now_);
    }
    if (change.action == Action::kEdit || change.action == Action::kAccept) return Edit(memory, change);
    RETURN_IF_ERROR(RequireUnlocked(memory));
    Validity& validity = memory.traits.validity;
    if (change.action == Action::kRetire) {
      RETURN_IF_ERROR(CancelHandover(connection_, memory, now_,
                                     [this](const Memory& old) { return reviser_.Rewrite(old); }));
      validity.retired = validity.retired.value_or(now_);
    } else {
      RETURN_IF_ERROR(RetireSuccessors(memory));
      validity = {.from = validity.from, .until = validity.until, .expires = validity.expires};
    }
    return reviser_.Rewrite(memory);
  }

  // Or the old value and the new would both hold. A copy that was merged into its successor says the same.
  absl::Status RetireSuccessors(const Memory& restored) {
    std::set<int64_t> seen = {restored.id};
    for (int64_t id = restored.traits.validity.successor; id != 0 && seen.insert(id).second;) {
      ASSIGN_OR_RETURN(Memory successor, FindOwned<Memory>(connection_, {agent_.id, id}));
      id = successor.traits.validity.successor;
      if (!successor.traits.live() || restored.traits.validity.retired) continue;
      RETURN_IF_ERROR(RequireUnlocked(successor));
      successor.traits.validity.retired = now_;
      RETURN_IF_ERROR(reviser_.Rewrite(successor));
    }
    return absl::OkStatus();
  }

  absl::Status Edit(const Memory& before, const Change& change) {
    ASSIGN_OR_RETURN(Memory after, Edited(core_, call_, before, change.edits));
    if (change.action == Action::kAccept) {
      if (before.traits.tier != Tier::kCandidate)
        return FailedPrecondition("{} is no candidate", before.ref().ToString());
      after.traits.confirmed = now_;
      Promote(after);
    }
    after.project = change.project.value_or(after.project);
    if (after.content == before.content && after.traits == before.traits && after.project == before.project)
      return absl::OkStatus();
    RETURN_IF_ERROR(PrepareEdit(connection_, agent_, before, after));
    RETURN_IF_ERROR(reviser_.Rewrite(after));
    if (after.traits.validity.from == before.traits.validity.from) return absl::OkStatus();
    return MoveHandover(connection_, after, now_,
                        [this](const Memory& old) { return reviser_.Rewrite(old); });
  }

  // Adds a memory that is `model` with the change's edits, or finds the live one that has its text.
  absl::StatusOr<int64_t> Add(const Memory& model, const Change& change) {
    Memory blank{{.project = change.project.value_or(model.project),
                  .channel = model.channel,
                  .created_at = FormatRowTime(now_),
                  .created = now_}};
    blank.timestamp = FormatTimestamp(now_);
    blank.source = MakeSource("User", call_.by.host, "");
    DeriveAttribution(blank);
    Inherit(model.traits, blank.traits);
    Edits edits = change.edits;
    edits.content = edits.content.value_or("");
    ASSIGN_OR_RETURN(Memory memory, Edited(core_, call_, std::move(blank), edits));
    ASSIGN_OR_RETURN(const std::vector<Memory> twins,
                     storage::MemoryTable(connection_).WithText(agent_.id, memory.content));
    for (const Memory& twin : twins) {
      if (twin.traits.live() && twin.traits.validity.At(now_) == Currency::kCurrent &&
          twin.project == memory.project && twin.channel == memory.channel)
        return twin.id;
    }
    memory.agent = agent_.id;
    ASSIGN_OR_RETURN(const bool erased, change.imported&& change.action == Action::kAdd
                                            ? WasErased(connection_, memory)
                                            : false);
    if (erased) return 0;
    RETURN_IF_ERROR(reviser_.Add(memory));
    return memory.id;
  }

  absl::StatusOr<int64_t> Supersede(const Memory& old, const Change& change) {
    RETURN_IF_ERROR(CheckSupersedable(old));
    ASSIGN_OR_RETURN(const int64_t id, change.other != 0 ? change.other : Add(old, change));
    ASSIGN_OR_RETURN(Memory successor, FindOwned<Memory>(connection_, {agent_.id, id}));
    if (id == old.id) return InvalidArgument("a memory cannot supersede itself; give another, or a new text");
    if (!successor.traits.live())
      return FailedPrecondition("{} is not a memory that holds, so it can supersede nothing",
                                successor.ref().ToString());
    RETURN_IF_ERROR(CheckCovers(successor, old));
    if (change.other != 0 && !IsLocked(successor)) {
      const Traits own = successor.traits;
      Inherit(old.traits, successor.traits);
      if (successor.traits != own) RETURN_IF_ERROR(reviser_.Rewrite(successor));
    }
    // An older memory that is preferred to a newer one takes over only now.
    const absl::Time start = StartOf(successor, now_);
    RETURN_IF_ERROR(memory::Supersede(connection_, old, id,
                                      start < StartOf(old, now_) && change.other != 0 ? now_ : start,
                                      [this](const Memory& ended) { return reviser_.Rewrite(ended); }));
    return change.other != 0 ? old.id : id;
  }

  Core& core_;
  const Call& call_;
  Connection& connection_;
  const storage::LockedAgent agent_;
  const int64_t run_;
  Reviser reviser_;
  const absl::Time now_ = core_.now();
};

}  // namespace

absl::StatusOr<Revised> Revise(Core& core, const Call& call, const std::string& agent,
                               std::string_view reason, std::span<const Change> changes,
                               int64_t earlier_run) {
  RETURN_IF_ERROR(RequireAgent(agent));
  if (changes.empty()) return InvalidArgument("changes is empty");
  return core.WriteOnce(call, [&](Connection& connection) -> absl::StatusOr<Revised> {
    ASSIGN_OR_RETURN(const storage::LockedAgent owner, storage::ChangeLog(connection).Lock(agent));
    ASSIGN_OR_RETURN(const int64_t run, RunFor(connection, agent, earlier_run, reason, core.now()));
    return Revision(core, call, connection, owner, run).MakeAll(changes);
  });
}

}  // namespace remora::memory
