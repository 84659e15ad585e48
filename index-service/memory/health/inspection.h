// One pass over a store, by one check after another. Checks read a page of records at a time and repair a few
// to a transaction, so memory does not grow with the store and other writers get their turn.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "index-service/memory/core/core.h"
#include "index-service/storage/engine.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::health {

// What a check makes of one record.
template <typename Kind>
struct Verdict {
  enum class Action : uint8_t { kNone, kReport, kRewrite, kRemove };

  static Verdict Sound() { return {}; }
  static Verdict Unrepairable() { return {.action = Action::kReport}; }
  static Verdict Rewrite(Kind as) { return {.action = Action::kRewrite, .rewritten = std::move(as)}; }
  static Verdict Remove(int64_t in_favour_of = 0) {
    return {.action = Action::kRemove, .kept_id = in_favour_of};
  }

  bool sound() const { return action == Action::kNone; }
  bool repairable() const { return action == Action::kRewrite || action == Action::kRemove; }

  Action action = Action::kNone;
  std::optional<Kind> rewritten;
  int64_t kept_id = 0;
};

// Asked once on a snapshot, and again under the agent's lock before a repair, so it must change nothing.
template <typename Kind>
using Judge = absl::FunctionRef<absl::StatusOr<Verdict<Kind>>(storage::Connection&, const Kind&)>;
// Told of each record once, with its verdict.
template <typename Kind>
using Observer = std::function<absl::Status(storage::Connection&, const Kind&, const Verdict<Kind>&)>;

struct Tally {
  int64_t scanned = 0;
  int64_t found = 0;
  int64_t repairable = 0;
  int64_t locked = 0;  // Would be repairable if they were not locked.
  int64_t repaired = 0;
};

class Inspection {
 public:
  struct Options {
    std::string agent;  // Empty: every agent.
    bool fix = false;
    std::string reason;  // Names the run.
    std::filesystem::path store;
    bool thorough = false;  // Even in a large store.
  };

  Inspection(memory::Core& core, const memory::Call& call, Options options);

  // Visits every record in scope, newest first within an agent. `between_pages` runs outside any transaction.
  template <typename Kind>
  absl::Status Walk(absl::FunctionRef<absl::Status(storage::Connection&, const Kind&)> visit,
                    const std::function<absl::Status(const std::string& agent)>& between_pages = nullptr,
                    std::optional<Tier> tier = std::nullopt);

  // The same for the curated memories alone.
  absl::Status WalkCurated(
      absl::FunctionRef<absl::Status(storage::Connection&, const storage::Memory&)> visit) {
    return Walk<storage::Memory>(visit, nullptr, Tier::kCurated);
  }

  // Judges every live, curated record in scope. With `fix`, carries out the verdicts on those that are not
  // locked.
  template <typename Kind>
  absl::StatusOr<Tally> Sweep(Judge<Kind> judge, const Observer<Kind>& observe = nullptr);

  // Asks the embedder, once a pass, whether it works. That also makes a swapped model known.
  const absl::Status& ProbeEmbedder();
  // Probes the embedder first. While it is down, this is the model that answered last.
  storage::ModelId CurrentModel();
  // Whether the substring index agrees with the records. It is audited once, which takes several times as
  // long as rebuilding it: triggers keep it in step with every repair.
  absl::StatusOr<bool> TextIndexAgrees(RecordKind kind);
  absl::Status RebuildTextIndex(RecordKind kind);

  // Embeds records that are in the queue, and returns how many. It leaves them there if the embedder is down,
  // or the caller has waited long enough. Pause the runner before queueing them, or it embeds them too.
  int64_t EmbedAtOnce(const std::string& agent, std::span<const RecordRef> records);

  // From now on, only reports.
  void EndRepairs() {
    options_.fix = false;
    vector_faults_.clear();
  }

  // Full, unless the store is large and nobody has asked for that.
  storage::Depth depth() const;

  // For the vector checks to share one walk: how many records of `kind` have each fault. Empty until then.
  std::vector<int64_t>& vector_faults(RecordKind kind) { return vector_faults_[kind]; }

  memory::Core& core() { return core_; }
  const Settings& settings() const { return core_.settings(); }
  const std::optional<std::string>& agent() const { return agent_; }
  const std::filesystem::path& store() const { return options_.store; }
  bool fix() const { return options_.fix; }
  // Whether to repair what all agents share.
  bool fix_shared() const { return options_.fix && !agent_; }
  // The run that undoes the repairs, once there is one.
  std::optional<int64_t> run() const { return revised_ ? run_ : std::nullopt; }

 private:
  template <typename Kind>
  absl::StatusOr<int64_t> Repair(const std::string& agent, std::span<const int64_t> ids, Judge<Kind> judge);

  memory::Core& core_;
  const memory::Call& call_;
  Options options_;
  const std::optional<std::string> agent_;
  std::optional<absl::Status> probe_;
  std::map<RecordKind, bool> text_index_agrees_;
  std::map<RecordKind, std::vector<int64_t>> vector_faults_;
  absl::Duration embedding_time_;
  std::optional<int64_t> run_;
  bool revised_ = false;
};

}  // namespace remora::health
