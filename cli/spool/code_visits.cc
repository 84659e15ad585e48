#include "cli/spool/code_visits.h"

#include "cli/base/local_files.h"
#include "cli/spool/spool_files.h"
#include "cli/transcripts/paths.h"
#include "client/project/exclusions.h"
#include "client/project/repository.h"
#include "common/hash.h"
#include "common/status.h"

namespace remora::cli::capture {

absl::StatusOr<bool> NoteVisit(const Settings& settings, const code::Visit& visit) {
  if (visit.folder.empty()) return false;
  const Site site = SiteOf(visit.folder);
  if (site.git_folder.empty() || Exclusions(settings).Covers(visit.project, visit.folder)) return false;
  const std::string text = EncodeFields({{"agent", visit.agent},
                                         {"project", visit.project},
                                         {"folder", site.root},
                                         {"conversation", visit.conversation}});
  const std::string name =
      fmt::format("{}-{}.visit", SpoolName(settings, DatabaseDigest(settings)), HexHash(text));
  RETURN_IF_ERROR(WritePrivateFileUnsynced(code::CodeFolder(settings) / name, text));
  return true;
}

std::vector<code::Visit> TakeVisits(const Settings& settings) {
  std::vector<code::Visit> visits;
  for (const std::filesystem::path& file :
       FindPaths(code::CodeFolder(settings), SpoolName(settings, DatabaseDigest(settings)) + "-*.visit")) {
    Fields fields = DecodeFields(ReadFile(file).value_or(""));
    if (std::error_code error; std::filesystem::remove(file, error) && !fields["folder"].empty())
      visits.push_back({fields["agent"], fields["project"], fields["folder"], fields["conversation"]});
  }
  return visits;
}

}  // namespace remora::cli::capture
