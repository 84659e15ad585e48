#include "cli/hooks/briefing.h"

#include <absl/time/clock.h>

#include "cli/spool/spool.h"
#include "common/hash.h"
#include "common/status.h"

namespace remora::cli::hooks {
namespace {

constexpr const char* kMarkVariable = "REMORA_LAUNCHED_WITH";

std::string MarkOf(const Editor& editor, std::string_view briefing) {
  return fmt::format("{}:{:016x}", editor.name, StableHash(briefing));
}

}  // namespace

absl::Status CatchUp(const Settings& settings, absl::Duration patience) {
  if (!capture::SpoolIsWaiting(settings)) return absl::OkStatus();
  const absl::Time deadline = absl::Now() + patience;
  RETURN_IF_ERROR(capture::StartSpoolWorker(settings));
  while (capture::SpoolIsWaiting(settings) && absl::Now() < deadline) absl::SleepFor(absl::Milliseconds(5));
  return absl::OkStatus();
}

void MarkAsGivenAtLaunch(const Editor& editor, std::string_view briefing, Environment& environment) {
  environment[kMarkVariable] = MarkOf(editor, briefing);
}

bool WasGivenAtLaunch(const Editor& editor, std::string_view briefing) {
  return CurrentEnvironment()[kMarkVariable] == MarkOf(editor, briefing);
}

}  // namespace remora::cli::hooks
