#include "cli/sources/followed.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cli/base/local_files.h"
#include "cli/transcripts/fields.h"
#include "cli/transcripts/paths.h"
#include "common/hash.h"
#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli::sources {
namespace {

namespace fs = std::filesystem;

fs::path FollowedFolder(const Settings& settings, const std::string& agent) {
  const std::string store = settings.address.empty() ? settings.db_path.native() : settings.address;
  return settings.home / "followed" / HexHash(store + "\n" + agent);
}

}  // namespace

std::vector<Followed> ListFollowed(const Settings& settings, const std::string& agent) {
  std::vector<Followed> all;
  for (const fs::path& entry : capture::FindPaths(FollowedFolder(settings, agent), "*.source")) {
    capture::Fields fields = capture::DecodeFields(ReadFile(entry).value_or(""));
    if (!fields["root"].starts_with('/')) continue;
    all.push_back({.root = fields["root"],
                   .project = fields["project"],
                   .origin = fields["origin"],
                   .whole = fields["whole"] == "yes",
                   .files = absl::StrSplit(fields["files"], '\n', absl::SkipEmpty()),
                   .branch = fields["branch"],
                   .named_at = fields["named_at"],
                   .digest = fields["digest"],
                   .head = fields["head"],
                   .entry = entry});
  }
  return all;
}

absl::Status SaveFollowed(const Settings& settings, const std::string& agent, const Followed& followed) {
  fs::path entry = followed.entry;
  if (entry.empty())
    entry = FollowedFolder(settings, agent) /
            (HexHash(followed.root.native() + "\n" + followed.project) + ".source");
  if (!followed.whole && followed.files.empty()) {
    std::error_code error;
    fs::remove(entry, error);
    return error ? FailedPrecondition("cannot remove {}: {}", entry.string(), error.message())
                 : absl::OkStatus();
  }
  return WritePrivateFile(entry, capture::EncodeFields({{"root", followed.root},
                                                        {"project", followed.project},
                                                        {"origin", followed.origin},
                                                        {"whole", followed.whole ? "yes" : "no"},
                                                        {"files", absl::StrJoin(followed.files, "\n")},
                                                        {"branch", followed.branch},
                                                        {"named_at", followed.named_at},
                                                        {"digest", followed.digest},
                                                        {"head", followed.head}}));
}

}  // namespace remora::cli::sources
