#pragma once

#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <memory>

#include "common/settings/operating_context.h"
#include "proto/schema.h"

namespace remora::rpc {

// Applies the operating context to requests. The file is read again whenever it changes. Thread-safe.
class ProjectRules {
 public:
  explicit ProjectRules(const Settings& settings) : settings_(settings) {}

  // FailedPrecondition, saying why, while it is switched off, missing or broken.
  absl::StatusOr<std::shared_ptr<const OperatingContext>> Current();

  // Resolves "@auto" in the request's `project_id`, and checks the project against the registry. Does nothing
  // without an operating context. FailedPrecondition: the registry refuses the write.
  absl::Status Apply(proto::pb::Message& request, bool writes, v1::Notices& notices);

 private:
  const Settings& settings_;
  absl::Mutex mutex_;
  std::optional<std::filesystem::file_time_type> read_at_ ABSL_GUARDED_BY(mutex_);
  absl::StatusOr<std::shared_ptr<const OperatingContext>> current_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::rpc
