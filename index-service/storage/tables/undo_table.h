// What automatic upkeep has removed or rewritten, kept so that it can be put back. A run is a series of
// steps, and a step is one change to one record and its associations.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

struct UndoRun {
  int64_t id = 0;
  std::string reason;
  absl::Time started;
  int64_t removed = 0;  // Steps that have not been undone.
  int64_t rewritten = 0;
};

struct UndoStep {
  // The `outcome` of a step that removed its record.
  static constexpr int64_t kRemoved = 0;

  int64_t id = 0;
  std::string agent;
  RecordRef record;
  int64_t outcome = kRemoved;                 // A fingerprint of the record as the step left it.
  std::optional<std::string> former_project;  // What the fingerprint covers, if the project has moved since.
};

// Wherever an agent is optional, none means all.
class UndoTable {
 public:
  explicit UndoTable(Connection& connection) : connection_(connection) {}

  absl::StatusOr<int64_t> AddRun(std::string_view reason, absl::Time now);

  // Call these two around a change. The first saves the record and its associations, and returns the step.
  // `survivor` is the record of the same kind that a removed one was merged into, or 0.
  absl::StatusOr<UndoStep> Open(const LockedAgent& agent, int64_t run, RecordRef record);
  absl::Status Close(const UndoStep& step, int64_t survivor);

  // A step that replaced the profile. Its record is the memory kProfileId, and the version table has its
  // text.
  absl::Status AddProfileStep(const LockedAgent& agent, int64_t run, int64_t outcome);
  absl::Status Drop(int64_t step);

  // Puts back the record and its associations under their ids, and drops the step. A record that is still
  // there keeps the columns that are listed as OnUndo::kKeep. The caller must embed it again.
  absl::Status Restore(const LockedAgent& agent, const UndoStep& step);

  // Drops whatever holds a record's text: its own steps, and those of its copies. Call before erasing it.
  absl::Status Forget(const LockedAgent& agent, RecordRef record);
  absl::Status ForgetProject(const LockedAgent& agent, std::string_view project);
  // Drops the steps of each record that has a copy which `is_erased` accepts.
  template <typename Kind>
  absl::Status ForgetCopies(const LockedAgent& agent, absl::FunctionRef<bool(Kind&)> is_erased);
  absl::Status DeleteAll(const LockedAgent& agent);

  // The last step that `run` has for `record`.
  absl::StatusOr<std::optional<UndoStep>> LastStep(int64_t run, std::string_view agent, RecordRef record);
  // The runs that have steps, newest first.
  absl::StatusOr<std::vector<UndoRun>> Runs(const std::optional<std::string>& agent);
  // Up to `limit` of a run's steps with an id below `before`, last first.
  absl::StatusOr<std::vector<UndoStep>> Steps(int64_t run, const std::optional<std::string>& agent,
                                              int64_t before, int64_t limit);

 private:
  absl::Status RestoreRecord(const UndoStep& step);
  absl::Status RestoreAssociations(const UndoStep& step);
  absl::Status Erase(std::string_view select_steps, const Values& arguments);

  Connection& connection_;
};

}  // namespace remora::storage
