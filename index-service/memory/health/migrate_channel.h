// An old chat bridge filed everything under the channel "discord", with the real one in the session id.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/sums/census.h"

namespace remora::health {

struct MigrationQuery {
  std::string agent;  // Empty: every agent.
  bool dry_run = true;
  bool globalize_unrecoverable = false;
};

struct MigrationReport {
  struct Sample {
    int64_t id = 0;
    std::string channel;
    std::string session;
  };

  // From before the move.
  int64_t recoverable = 0;
  std::vector<storage::ValueCount> channels;  // Largest first.
  std::vector<Sample> samples;
  int64_t unrecoverable = 0;
  int64_t invalid_metadata = 0;  // Among those.
  std::vector<int64_t> invalid_metadata_ids;

  int64_t migrated = 0;
  int64_t globalized = 0;
  int64_t left_locked = 0;
  int64_t left_duplicate = 0;  // The destination has the same text.
  std::optional<int64_t> undo_run;
};

// A paused call is a dry run.
absl::StatusOr<MigrationReport> MigrateChannels(memory::Core& core, const memory::Call& call,
                                                const MigrationQuery& query);

}  // namespace remora::health
