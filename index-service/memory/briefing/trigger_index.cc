#include "index-service/memory/briefing/trigger_index.h"

#include <algorithm>
#include <array>

#include "index-service/storage/tables/record_table.h"

namespace remora::briefing {
namespace {

constexpr size_t kMostIndexedAgents = 256;
// Beyond this, as after an import of conversations, reading the shelves again is quicker.
constexpr size_t kMostChangesFollowed = 2000;
constexpr std::array<std::string_view, 5> kShelvesWithTriggers = {storage::kPinnedShelf, storage::kAboutShelf,
                                                                  storage::kLessonShelf, "warning", "rule"};

void IndexTriggers(const storage::Memory& memory, TriggerIndex::Entries& entries) {
  const Traits& traits = memory.traits;
  const bool warns = traits.kind == "warning" || traits.kind == "rule" || !traits.when.empty();
  if (!warns || traits.tier == Tier::kTurn ||
      std::ranges::count(kShelvesWithTriggers, storage::ShelfOf(traits)) == 0)
    return;
  triggers::Triggers found = triggers::FindTriggers(memory.content, traits.files);
  if (!found.empty()) entries[memory.id] = {memory.project, traits.guard, std::move(found)};
}

absl::Status LoadTriggers(storage::Connection& snapshot, const std::string& agent,
                          TriggerIndex::Entries& entries) {
  entries.clear();
  for (const Tier tier : {Tier::kCurated, Tier::kCandidate}) {
    for (const std::string_view shelf : kShelvesWithTriggers) {
      RETURN_IF_ERROR(
          storage::MemoryTable(snapshot).Walk({.agent = agent,
                                               .order = storage::RecordFilter::Order::kNewestFirst,
                                               .tier = tier,
                                               .shelf = std::string(shelf)},
                                              [&](const storage::Memory& memory) {
                                                IndexTriggers(memory, entries);
                                                return true;
                                              }));
    }
  }
  return absl::OkStatus();
}

absl::Status FollowLog(storage::Connection& snapshot, const std::string& agent, storage::LogPosition from,
                       storage::LogPosition to, TriggerIndex::Entries& entries) {
  if (from.epoch != to.epoch || from.revision < to.floor || from.revision > to.revision)
    return LoadTriggers(snapshot, agent, entries);
  if (from.revision == to.revision) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<RecordRef> changed,
                   storage::ChangeLog(snapshot).ChangedSince(agent, from.revision));
  if (changed.size() > kMostChangesFollowed) return LoadTriggers(snapshot, agent, entries);
  for (const RecordRef ref : changed) {
    if (ref.kind != RecordKind::kMemory) continue;
    ASSIGN_OR_RETURN(const auto memory, storage::MemoryTable(snapshot).Find(agent, ref.id));
    entries.erase(ref.id);
    if (memory) IndexTriggers(*memory, entries);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status TriggerIndex::Read(memory::Core& core, const std::string& agent,
                                absl::FunctionRef<absl::Status(storage::Connection&, const Entries&)> use) {
  const std::shared_ptr<OfAgent> own = Find(agent);
  // Taken first, so that no snapshot is older than the entries.
  const absl::MutexLock lock(&own->mutex);
  return core.Read([&](storage::Connection& snapshot) -> absl::Status {
    own->mutex.AssertHeld();
    ASSIGN_OR_RETURN(const storage::LogPosition position, storage::ChangeLog(snapshot).Position(agent));
    // No log has the epoch -1, so what fails halfway is loaded anew.
    RETURN_IF_ERROR(
        FollowLog(snapshot, agent, std::exchange(own->position, {.epoch = -1}), position, own->entries));
    own->position = position;
    return use(snapshot, own->entries);
  });
}

std::shared_ptr<TriggerIndex::OfAgent> TriggerIndex::Find(const std::string& agent) {
  const absl::MutexLock lock(&mutex_);
  if (agents_.size() >= kMostIndexedAgents && !agents_.contains(agent)) agents_.erase(agents_.begin());
  std::shared_ptr<OfAgent>& own = agents_[agent];
  if (!own) own = std::make_shared<OfAgent>();
  return own;
}

}  // namespace remora::briefing
