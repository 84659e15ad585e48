#include "cli/capture/spool.h"

#include "cli/base/local_files.h"
#include "cli/capture/exclusions.h"
#include "cli/capture/spool_files.h"
#include "cli/transcripts/fields.h"
#include "cli/transcripts/paths.h"
#include "common/hash.h"
#include "common/os/file.h"
#include "common/os/subprocess.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

fs::path SpoolFolder(const Settings& settings) { return settings.home / "spool"; }

// The worker runs in "/", where a relative path would mean something else.
Environment WorkerEnvironment(const Settings& settings) {
  Environment environment = CurrentEnvironment();
  for (const SettingSpec* spec : AllSettings()) {
    const auto* path = std::get_if<fs::path Settings::*>(&spec->member);
    if (path != nullptr && settings.chosen.contains(spec->name) && !(settings.**path).empty())
      environment[fmt::format("REMORA_{}", spec->name)] = settings.**path;
  }
  return environment;
}

}  // namespace

absl::Status Spool(const Settings& settings, const SpoolEntry& entry) {
  if (entry.transcript.empty()) return InvalidArgument("the hook names no transcript");
  if (!settings.capture || Exclusions(settings).Covers(entry.project, entry.folder)) return absl::OkStatus();
  const fs::path transcript = RealPath(entry.folder / ExpandHome(entry.transcript, CurrentEnvironment()));
  const Fields fields = {{"host", entry.editor},
                         {"transcript", transcript},
                         {"conversation", entry.conversation},
                         {"project", entry.project},
                         {"folder", entry.folder.empty() ? entry.folder : RealPath(entry.folder)},
                         {"agent", entry.agent},
                         {"store", settings.db_path}};

  const uint64_t name = StableHash(fmt::format("{}\n{}", entry.agent, transcript.native()));

  // If a power cut loses the entry, the transcript remains for `import --history`.
  return WritePrivateFileUnsynced(SpoolFolder(settings) / fmt::format("{:016x}{}", name, kFreshEntry),
                                  EncodeFields(fields));
}

bool SpoolIsWaiting(const Settings& settings) {
  return !SpoolFiles(settings, kFreshEntry).empty() || !SpoolFiles(settings, kTakenEntry).empty();
}

absl::Status StartSpoolWorker(const Settings& settings) {
  ASSIGN_OR_RETURN(std::optional<File> lock, LockSpool(settings));
  if (!lock) return absl::OkStatus();
  lock.reset();
  const Environment environment = WorkerEnvironment(settings);
  ASSIGN_OR_RETURN(const fs::path program, FindProgram("remora", environment));
  return StartInBackground({program, "import", "--spool"}, environment);
}

std::vector<fs::path> SpoolFiles(const Settings& settings, std::string_view extension) {
  return FindPaths(SpoolFolder(settings), fmt::format("*{}", extension));
}

absl::StatusOr<SpooledEntry> ReadSpoolFile(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  Fields fields = DecodeFields(text);
  if (fields["transcript"].empty()) return DataLoss("{} names no transcript", file.string());
  return SpooledEntry{.entry = {.editor = fields["host"],
                                .transcript = fields["transcript"],
                                .conversation = fields["conversation"],
                                .project = fields["project"],
                                .folder = fields["folder"],
                                .agent = fields["agent"]},
                      .store = fields["store"]};
}

absl::StatusOr<std::optional<File>> LockSpool(const Settings& settings) {
  RETURN_IF_ERROR(CreatePrivateFolders(settings.home));
  ASSIGN_OR_RETURN(File lock, File::Open(settings.home / "spool.lock", File::Mode::kAppend));
  if (!lock.TryLock()) return std::optional<File>();
  return std::optional<File>(std::move(lock));
}

}  // namespace remora::cli::capture
