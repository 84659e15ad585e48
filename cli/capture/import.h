// `remora import`, for what other programs have written. A failure leaves what was imported before it, and
// running again goes on from there.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "cli/capture/session.h"

namespace remora::cli::capture {

// Returns false, having done nothing, for a file in none of these formats.
absl::StatusOr<bool> ImportPath(Session& session, const std::filesystem::path& path);

// Every editor's transcripts, oldest first. A file that cannot be read is a problem in the report.
absl::Status ImportHistory(Session& session);

// The spool's worker. It returns when the spool is empty, when the service has failed a few times, or at once
// if another worker is running.
absl::Status DrainSpool(const Context& context);

}  // namespace remora::cli::capture
