#include "cli/spool/spool_routing.h"

#include <array>

#include "cli/base/command.h"
#include "cli/base/local_files.h"
#include "cli/spool/spool_files.h"
#include "cli/transcripts/paths.h"
#include "client/project/project.h"
#include "common/hash.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

// What a hook's own flags and variables say about where a conversation goes, if anywhere.
constexpr std::array kRoutingSettings = {"ADDRESS", "DB_PATH", "AGENT",
                                         "PROJECT", "CAPTURE", "CAPTURE_EXCLUDE"};

// Decides as its hook would have. Our own variables may be another editor's, and so do not count.
absl::Status RouteDeferred(const fs::path& home, Fields fields) {
  SettingValues given = {{"HOME", home}};
  for (const char* name : kRoutingSettings) given[name] = fields[name];
  ASSIGN_OR_RETURN(const Settings settings,
                   LoadSettings(given, {{"HOME", ExpandHome("~", CurrentEnvironment())}}));
  SpoolEntry entry = EntryOf(fields);
  entry.agent = Context{.settings = settings}.agent();
  // The folder may be gone by now, so the project that the hook found stays, unless the file names another.
  if (const std::string named = ProjectOf(entry.folder, settings).id; named != ProjectOf(entry.folder).id)
    entry.project = named;
  const std::string digest = fields["database"].empty() ? DatabaseDigest(settings) : fields["database"];
  return PutInSpool(SpoolName(settings, digest), settings, entry);
}

}  // namespace

absl::Status SpoolForLater(const Settings& settings, const SpoolEntry& entry) {
  if (!settings.capture) return absl::OkStatus();
  Fields fields = FieldsOf(entry);
  for (const char* name : kRoutingSettings) {
    if (const auto chosen = settings.chosen.find(name); chosen != settings.chosen.end())
      fields[name] = chosen->second;
  }
  fields["database"] = DatabaseDigest(settings);
  const std::string text = EncodeFields(fields);
  return WritePrivateFileUnsynced(
      SpoolFolder(settings) / fmt::format("{:016x}{}", StableHash(text), kDeferredEntry), text);
}

std::vector<fs::path> UnroutedEntries(const Settings& settings) {
  // A service that we start would use the database that our environment names.
  const Environment environment = CurrentEnvironment();
  const bool reaches_local_store =
      !environment.contains("REMORA_DATABASE_URL") && !environment.contains("CPERSONA_DATABASE_URL");
  std::vector<fs::path> files = FindPaths(SpoolFolder(settings), "*.*");
  std::erase_if(files, [&](const fs::path& file) {
    const std::string extension = file.extension();
    return extension != kDeferredEntry &&
           !(reaches_local_store && (extension == ".new" || extension == ".taken"));
  });
  return files;
}

absl::StatusOr<std::optional<Settings>> RouteEntry(const Settings& settings, const fs::path& file) {
  ASSIGN_OR_RETURN(Fields fields, ReadSpoolFile(file));
  if (file.extension().native() == kDeferredEntry) {
    RETURN_IF_ERROR(RouteDeferred(settings.home, std::move(fields)));
    return std::nullopt;
  }
  // It does not say whether its hook used a server, so only the local store is safe.
  Settings local = settings;
  local.address.clear();
  local.capture = true;
  if (!fields["store"].empty()) local.db_path = fields["store"];
  RETURN_IF_ERROR(Spool(local, EntryOf(std::move(fields))));
  return local;
}

}  // namespace remora::cli::capture
