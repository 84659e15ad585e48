// The tasks that this layer queues. Their names are stored.
#pragma once

#include <string>

#include "index-service/storage/tables/vector_table.h"
#include "index-service/tasks/task_queue.h"

namespace remora::memory {

inline constexpr const char* kCheckModelTask = "check_model";
inline constexpr const char* kAdoptTask = "adopt_vectors";
inline constexpr const char* kEmbedTask = "embed";
inline constexpr const char* kFindSourcesTask = "find_sources";  // Queued by the migration to schema 7.
inline constexpr const char* kScrubTask = "scrub";

// Asks the embedder which model it runs, so that a swap is repaired before anyone recalls.
inline tasks::TaskKey CheckModelTask() { return {.kind = kCheckModelTask}; }

// Finds out whether imported vectors are the current model's.
inline tasks::TaskKey AdoptTask(const std::string& agent, storage::ModelId unknown) {
  return {kAdoptTask, agent, std::to_string(unknown)};
}

// Every record that lacks its vectors has one of these, in mode `none` too, where it just does not run.
inline tasks::TaskKey EmbedTask(const std::string& agent, RecordRef record) {
  return {kEmbedTask, agent, record.ToString()};
}

// Queues the removal of what erased text leaves in the database's own files. The delay lets a run of
// deletes share one pass.
inline absl::Status QueueScrub(storage::Connection& connection, absl::Time now) {
  return tasks::TaskQueue(connection).Add({.kind = kScrubTask}, now + absl::Seconds(1));
}

}  // namespace remora::memory
