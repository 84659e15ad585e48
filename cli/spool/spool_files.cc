#include "cli/spool/spool_files.h"

#include "cli/base/command.h"
#include "cli/base/local_files.h"
#include "cli/transcripts/paths.h"
#include "client/project/exclusions.h"
#include "common/hash.h"
#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultSpool = "default";

}  // namespace

fs::path SpoolFolder(const Settings& settings) { return settings.home / "spool"; }

std::string DatabaseDigest(const Settings& settings) {
  // Short, so that it cannot confirm a guess at the password.
  return settings.database_url.empty() ? "" : fmt::format("{:08x}", StableHash(settings.database_url) >> 32U);
}

std::string SpoolName(const Settings& settings, std::string_view database_digest) {
  const auto name = [](const std::string& store) { return HexHash(store); };
  // On a server, each agent may have a token of its own.
  if (!settings.address.empty())
    return name(fmt::format("{}\n{}", settings.address, Context{.settings = settings}.agent()));
  const fs::path store = RealPath(settings.db_path);
  if (database_digest.empty() && store == RealPath(settings.home / "memory.db")) return kDefaultSpool;
  return name(fmt::format("\n{}\n{}", store.native(), database_digest));
}

std::vector<fs::path> SpoolFiles(const Settings& settings, std::string_view extension) {
  return FindPaths(SpoolFolder(settings),
                   fmt::format("{}-*{}", SpoolName(settings, DatabaseDigest(settings)), extension));
}

Fields FieldsOf(const SpoolEntry& entry) {
  return {{"host", entry.editor},
          {"transcript", RealPath(entry.folder / ExpandHome(entry.transcript, CurrentEnvironment()))},
          {"conversation", entry.conversation},
          {"project", entry.project},
          {"folder", entry.folder.empty() ? entry.folder : RealPath(entry.folder)},
          {"agent", entry.agent}};
}

SpoolEntry EntryOf(Fields fields) {
  return {.editor = fields["host"],
          .transcript = fields["transcript"],
          .conversation = fields["conversation"],
          .project = fields["project"],
          .folder = fields["folder"],
          .agent = fields["agent"]};
}

absl::StatusOr<Fields> ReadSpoolFile(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  Fields fields = DecodeFields(text);
  if (fields["transcript"].empty()) return DataLoss("{} names no transcript", file.string());
  return fields;
}

absl::Status PutInSpool(const std::string& spool, const Settings& settings, const SpoolEntry& entry) {
  if (!settings.capture || Exclusions(settings).Covers(entry.project, entry.folder)) return absl::OkStatus();
  Fields fields = FieldsOf(entry);
  // The worker may be that of an editor with other exclusions.
  fields["exclude"] = settings.capture_exclude;
  const uint64_t name =
      StableHash(fmt::format("{}\n{}\n{}", entry.agent, fields["transcript"], entry.conversation));
  // If a power cut loses the entry, the transcript remains for `import --history`.
  return WritePrivateFileUnsynced(
      SpoolFolder(settings) / fmt::format("{}-{:016x}{}", spool, name, kFreshEntry), EncodeFields(fields));
}

absl::StatusOr<std::optional<File>> LockSpool(const Settings& settings) {
  RETURN_IF_ERROR(CreatePrivateFolders(settings.home));
  const std::string spool = SpoolName(settings, DatabaseDigest(settings));
  const std::string name = spool == kDefaultSpool ? "spool.lock" : fmt::format("spool-{}.lock", spool);
  ASSIGN_OR_RETURN(File lock, File::Open(settings.home / name, File::Mode::kAppend));
  if (!lock.TryLock()) return std::optional<File>();
  return std::optional<File>(std::move(lock));
}

}  // namespace remora::cli::capture
