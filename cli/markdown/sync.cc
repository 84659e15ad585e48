#include "cli/markdown/sync.h"

#include <absl/time/clock.h>

#include "cli/markdown/rewrite.h"
#include "common/status.h"

namespace remora::cli::files {
namespace {

using Action = Change::Action;

constexpr absl::Duration kFirstPause = absl::Milliseconds(20);
constexpr int kTypedTextsKept = 10000;
constexpr int kMostAttempts = 9;  // Five seconds of pauses.

std::string Describe(const Change& change) {
  if (change.action == Action::kAdd) return change.rival != 0 ? "conflict" : "added";
  if (change.action == Action::kEdit) return change.wanted.place != change.was.place ? "moved" : "edited";
  return change.action == Action::kRetire ? "retired" : "restored";
}

// As the service would, but for its removing secrets and repeats.
void Pretend(std::vector<Change>& changes, Snapshot& store) {
  for (Change& change : changes) {
    if (change.action == Action::kAdd)
      change.wanted.id = store.memories.empty() ? 1 : store.memories.rbegin()->first + 1;
    change.wanted.retired = change.action == Action::kRetire;
    store.memories[change.wanted.id] = change.wanted;
  }
}

class Attempt {
 public:
  Attempt(const Folder& folder, StoreLink& link, bool dry_run, Report& report)
      : folder_(folder), link_(link), dry_run_(dry_run), report_(report) {}

  // Aborted: one side changed meanwhile.
  absl::Status Run();

 private:
  absl::Status ChangeStore(std::vector<Change>& changes);
  void Record(const Change& change, const Snapshot& before);
  absl::Status ChangeFiles(const std::vector<Rewrite>& rewrites);
  void PruneBase();

  const Folder& folder_;
  StoreLink& link_;
  bool dry_run_;
  Report& report_;
  Snapshot store_;
  Base base_;
};

absl::Status Attempt::Run() {
  File lock;
  if (!dry_run_) {
    ASSIGN_OR_RETURN(lock, folder_.Lock());
  }
  std::vector<std::string> strays;
  ASSIGN_OR_RETURN(std::vector<Sheet> sheets, folder_.Read(strays));
  for (const std::string& path : strays) {
    report_.notes.insert(
        fmt::format("{} was not read: memories go in files named for their kind, such as facts.md or "
                    "rules.md, in global/ "
                    "or in a project's folder",
                    path));
  }
  ASSIGN_OR_RETURN(store_, link_.Read());
  const std::string old_base = folder_.ReadBase(store_.origin);
  base_ = Base::Parse(old_base);

  Plan plan = MakePlan(sheets, store_, base_);
  report_.notes.insert(plan.notes.begin(), plan.notes.end());
  if (!plan.changes.empty()) RETURN_IF_ERROR(ChangeStore(plan.changes));
  absl::Status status = ChangeFiles(Rewrites(std::move(sheets), store_));
  PruneBase();
  if (const std::string text = base_.ToText(); !dry_run_ && text != old_base)
    status.Update(folder_.WriteBase(store_.origin, text));
  return status;
}

absl::Status Attempt::ChangeStore(std::vector<Change>& changes) {
  Snapshot after;
  if (dry_run_) {
    after = store_;
    Pretend(changes, after);
  } else {
    RETURN_IF_ERROR(link_.Apply(changes, report_.run));
    ASSIGN_OR_RETURN(after, link_.Read());
  }
  const Snapshot before = std::exchange(store_, std::move(after));
  for (const Change& change : changes) Record(change, before);
  return absl::OkStatus();
}

void Attempt::Record(const Change& change, const Snapshot& before) {
  const int64_t id = change.wanted.id;
  const Memory* const memory = store_.Find(id);
  if (!change.typed.empty() && id != 0) base_.typed.push_back({change.typed, id});
  if (change.action == Action::kRetire) base_.retired.insert(id);
  if (change.action == Action::kEdit && memory != nullptr)
    base_.edits[id] = {.from = change.block->stamp, .to = Stamp(store_.origin, *memory)};
  if (change.action == Action::kAdd) {
    change.block->id = id;
    if (id == 0) {
      report_.notes.insert(fmt::format(
          "{}: this has been erased, so it was dropped; `remora store` adds it anew", change.where));
      return;
    }
    if (memory == nullptr || before.Find(id) != nullptr) {
      if (memory == nullptr || memory->place != change.wanted.place)
        report_.notes.insert(fmt::format("{}: this is stored already, as mem:{}", change.where, id));
      return;
    }
  }
  report_.changes.push_back({.what = Describe(change),
                             .id = dry_run_ ? change.was.id : id,
                             .where = change.where,
                             .text = memory != nullptr ? memory->text : "",
                             .rival = change.rival});
}

absl::Status Attempt::ChangeFiles(const std::vector<Rewrite>& rewrites) {
  absl::Status status;
  std::map<std::string, FileHistory> histories;
  report_.memories = report_.files = 0;
  for (const Rewrite& rewrite : rewrites) {
    const std::string& path = rewrite.sheet.path;
    FileHistory& history = histories[path] = std::move(base_.files[path]);
    if (rewrite.changes_file()) {
      const absl::StatusOr<bool> replaced = dry_run_ ? true : folder_.Replace(rewrite.sheet, rewrite.text);
      status.Update(replaced.status());
      if (!replaced.value_or(false)) {
        status.Update(absl::AbortedError(fmt::format("another program is writing {}", path)));
        continue;
      }
      (rewrite.text ? report_.written : report_.removed).insert(path);
    }
    if (rewrite.stamps.empty()) {
      histories.erase(path);
      continue;
    }
    history.Advance(rewrite.edition, rewrite.stamps, store_);
    report_.memories += std::ssize(rewrite.stamps);
    ++report_.files;
  }
  base_.files = std::move(histories);
  return status;
}

void Attempt::PruneBase() {
  if (base_.typed.size() > kTypedTextsKept)
    base_.typed.erase(base_.typed.begin(), base_.typed.end() - kTypedTextsKept);
  std::erase_if(base_.retired,
                [&](int64_t id) { return store_.Find(id) == nullptr || !store_.Find(id)->retired; });
  std::erase_if(base_.edits, [&](const auto& edit) {
    const Memory* const memory = store_.Find(edit.first);
    return memory == nullptr || Stamp(store_.origin, *memory) != edit.second.to;
  });
}

}  // namespace

absl::Status Sync(const Folder& folder, StoreLink& store, bool dry_run, Report& report) {
  absl::Duration pause = kFirstPause;
  for (int attempts = 1;; ++attempts) {
    absl::Status status = Attempt(folder, store, dry_run, report).Run();
    if (!absl::IsAborted(status) || attempts == kMostAttempts) return status;
    absl::SleepFor(std::exchange(pause, 2 * pause));
  }
}

}  // namespace remora::cli::files
