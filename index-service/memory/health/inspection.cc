#include "index-service/memory/health/inspection.h"

#include <absl/time/clock.h>

#include <algorithm>

#include "index-service/memory/changes/undo.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/core/workers.h"
#include "index-service/storage/engine.h"
#include "index-service/storage/sums/census.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;

constexpr int64_t kRecordsPerPage = 128;
constexpr size_t kRecordsEmbeddedTogether = 32;
constexpr absl::Duration kProbePatience = absl::Seconds(5);
constexpr absl::Duration kEmbeddingPatience = absl::Seconds(30);

using memory::IsLocked;
bool IsLocked(const Episode& /*episode*/) { return false; }

// Captured turns, digests and memories that are no longer current are history, and are not repaired.
bool IsOpenToRepair(const Memory& memory) { return memory.traits.live(); }
bool IsOpenToRepair(const Episode& episode) { return !episode.is_digest(); }

}  // namespace

Inspection::Inspection(memory::Core& core, const memory::Call& call, Options options)
    : core_(core),
      call_(call),
      options_(std::move(options)),
      agent_(options_.agent.empty() ? std::nullopt : std::optional(options_.agent)) {
  if (call.paused) EndRepairs();
}

template <typename Kind>
absl::Status Inspection::Walk(absl::FunctionRef<absl::Status(Connection&, const Kind&)> visit,
                              const std::function<absl::Status(const std::string&)>& between_pages,
                              std::optional<Tier> tier) {
  ASSIGN_OR_RETURN(const std::vector<std::string> owners, core_.Read([&](Connection& connection) {
    return storage::Census(connection, agent_).Owners();
  }));
  for (const std::string& owner : owners) {
    storage::RecordFilter filter{
        .agent = owner, .order = storage::RecordFilter::Order::kNewestFirst, .tier = tier};
    for (int64_t seen = kRecordsPerPage; seen == kRecordsPerPage;) {
      if (absl::Now() > call_.deadline) return DeadlineExceeded("the caller stopped waiting");
      if (core_.runner().stopping()) return Unavailable("the service is stopping");
      seen = 0;
      storage::Cursor last;
      absl::Status visited;
      RETURN_IF_ERROR(core_.Read([&](Connection& connection) {
        return storage::RecordTable<Kind>(connection).Walk(filter, [&](Kind& record) {
          last = {record.created, record.id};
          visited = visit(connection, record);
          return visited.ok() && ++seen < kRecordsPerPage;
        });
      }));
      RETURN_IF_ERROR(visited);
      filter.older_than = last;
      if (between_pages) RETURN_IF_ERROR(between_pages(owner));
    }
  }
  return absl::OkStatus();
}

template <typename Kind>
absl::StatusOr<Tally> Inspection::Sweep(Judge<Kind> judge, const Observer<Kind>& observe) {
  Tally tally;
  std::vector<int64_t> due;
  const auto visit = [&](Connection& connection, const Kind& record) -> absl::Status {
    if (!IsOpenToRepair(record)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Verdict<Kind> verdict, judge(connection, record));
    ++tally.scanned;
    if (!verdict.sound()) ++tally.found;
    if (verdict.repairable()) ++(IsLocked(record) ? tally.locked : tally.repairable);
    if (verdict.repairable() && !IsLocked(record) && fix()) due.push_back(record.id);
    return observe ? observe(connection, record, verdict) : absl::OkStatus();
  };
  const auto repair = [&](const std::string& owner) -> absl::Status {
    if (due.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const int64_t repaired, Repair<Kind>(owner, due, judge));
    tally.repaired += repaired;
    due.clear();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Walk<Kind>(
      visit, repair, Kind::kKind == RecordKind::kMemory ? std::optional(Tier::kCurated) : std::nullopt));
  return tally;
}

template <typename Kind>
absl::StatusOr<int64_t> Inspection::Repair(const std::string& agent, std::span<const int64_t> ids,
                                           Judge<Kind> judge) {
  if (!run_) {
    ASSIGN_OR_RETURN(run_, memory::BeginRun(core_, call_, options_.reason));
  }
  int64_t repaired = 0;
  std::vector<RecordRef> reworded;
  const tasks::TaskRunner::Pause pause(core_.runner());
  RETURN_IF_ERROR(core_.Write([&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const auto owner, storage::ChangeLog(connection).LockIfPresent(agent));
    if (!owner) return absl::OkStatus();
    memory::Reviser reviser(core_, connection, *owner, *run_);
    for (const int64_t id : ids) {
      ASSIGN_OR_RETURN(const auto record, storage::RecordTable<Kind>(connection).Find(agent, id));
      if (!record || IsLocked(*record) || !IsOpenToRepair(*record)) continue;
      ASSIGN_OR_RETURN(const Verdict<Kind> verdict, judge(connection, *record));
      if (!verdict.repairable()) continue;
      const std::optional<Kind>& rewritten = verdict.rewritten;
      RETURN_IF_ERROR(rewritten ? reviser.Rewrite(*rewritten)
                                : reviser.Remove(record->ref(), verdict.kept_id));
      if (rewritten && memory::BodyOf(*rewritten) != memory::BodyOf(*record))
        reworded.push_back(record->ref());
      ++repaired;
    }
    return absl::OkStatus();
  }));
  revised_ = revised_ || repaired > 0;
  EmbedAtOnce(agent, reworded);
  return repaired;
}

const absl::Status& Inspection::ProbeEmbedder() {
  if (!probe_) {
    const absl::Time deadline = std::min(call_.deadline, absl::Now() + kProbePatience);
    probe_ = core_.vectorizer().Embed({}, embed::Purpose::kDocument, deadline).status();
  }
  return *probe_;
}

storage::ModelId Inspection::CurrentModel() {
  ProbeEmbedder().IgnoreError();
  return core_.vectorizer().current_model();
}

storage::Depth Inspection::depth() const {
  constexpr int64_t kLargeStoreBytes = int64_t{32} << 20U;
  return options_.thorough || core_.SizeInBytes() < kLargeStoreBytes ? storage::Depth::kFull
                                                                     : storage::Depth::kQuick;
}

absl::StatusOr<bool> Inspection::TextIndexAgrees(RecordKind kind) {
  if (const auto known = text_index_agrees_.find(kind); known != text_index_agrees_.end())
    return known->second;
  ASSIGN_OR_RETURN(const bool agrees,
                   core_.Read([&](Connection& c) { return c.engine().TextIndexAgrees(c, kind, depth()); }));
  text_index_agrees_[kind] = agrees;
  return agrees;
}

absl::Status Inspection::RebuildTextIndex(RecordKind kind) {
  RETURN_IF_ERROR(core_.Write([&](Connection& c) { return c.engine().RebuildTextIndex(c, kind); }));
  text_index_agrees_[kind] = true;
  return absl::OkStatus();
}

int64_t Inspection::EmbedAtOnce(const std::string& agent, std::span<const RecordRef> records) {
  int64_t embedded = 0;
  while (!records.empty() && embedding_time_ < kEmbeddingPatience && ProbeEmbedder().ok()) {
    std::vector<tasks::Task> batch;
    for (const RecordRef record : records.first(std::min(records.size(), kRecordsEmbeddedTogether)))
      batch.push_back({memory::EmbedTask(agent, record)});
    records = records.subspan(batch.size());
    const absl::Time start = absl::Now();
    for (const absl::Status& outcome : memory::EmbedRecords(core_, batch)) {
      if (outcome.ok()) ++embedded;
      if (absl::IsUnavailable(outcome)) probe_ = outcome;
    }
    embedding_time_ += absl::Now() - start;
  }
  return embedded;
}

template absl::Status Inspection::Walk(absl::FunctionRef<absl::Status(Connection&, const Memory&)>,
                                       const std::function<absl::Status(const std::string&)>&,
                                       std::optional<Tier>);
template absl::Status Inspection::Walk(absl::FunctionRef<absl::Status(Connection&, const Episode&)>,
                                       const std::function<absl::Status(const std::string&)>&,
                                       std::optional<Tier>);
template absl::StatusOr<Tally> Inspection::Sweep(Judge<Memory>, const Observer<Memory>&);
template absl::StatusOr<Tally> Inspection::Sweep(Judge<Episode>, const Observer<Episode>&);

}  // namespace remora::health
