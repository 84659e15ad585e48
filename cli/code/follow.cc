#include "cli/code/follow.h"

#include <algorithm>

#include "cli/base/local_files.h"
#include "cli/code/inspection.h"
#include "client/identify.h"
#include "client/project/exclusions.h"
#include "client/project/repository.h"
#include "common/hash.h"
#include "common/status.h"
#include "remora/v1/code.pb.h"

namespace remora::cli::code {
namespace {

using Change = v1::ReportFileChangesRequest::Change;

// Returns whether all applied.
absl::StatusOr<bool> ReportChanges(client::ServiceClient& client, const Visit& visit,
                                   std::span<const Change> changes) {
  constexpr size_t kMostInACall = 100;
  bool all_applied = true;
  while (!changes.empty()) {
    const std::span<const Change> some = changes.first(std::min(changes.size(), kMostInACall));
    changes = changes.subspan(some.size());
    v1::ReportFileChangesRequest request;
    request.set_agent_id(visit.agent);
    request.set_project_id(visit.project);
    for (const Change& change : some) *request.add_findings() = change;
    v1::ReportFileChangesResponse response;
    RETURN_IF_ERROR(client.Call(proto::Method("ReportFileChanges"), request, response));
    all_applied = all_applied && response.applied() == std::ssize(some);
  }
  return all_applied;
}

absl::StatusOr<std::vector<Change>> FindChanges(Inspection& inspection,
                                                const v1::ListTiedMemoriesResponse& tied,
                                                const std::string& conversation) {
  constexpr size_t kMostNewFiles = 128;
  std::vector<Change> changes;
  for (const v1::ListTiedMemoriesResponse::Memory& memory : tied.memories()) {
    ASSIGN_OR_RETURN(
        Finding finding,
        inspection.Inspect({.id = memory.id(),
                            .files = {memory.files().begin(), memory.files().end()},
                            .since = absl::FromUnixMicros(memory.since_micros()),
                            .is_fresh = !conversation.empty() && memory.conversation() == conversation}));
    const std::string drift =
        finding.drift ? std::string(kDriftNames.at(static_cast<size_t>(*finding.drift))) : memory.drift();
    if (finding.new_files.empty() && drift == memory.drift()) continue;
    finding.new_files.resize(std::min(finding.new_files.size(), kMostNewFiles));
    Change& change = changes.emplace_back();
    change.set_id(memory.id());
    change.set_version(memory.version());
    change.mutable_new_files()->Assign(finding.new_files.begin(), finding.new_files.end());
    change.set_drift(drift);
  }
  return changes;
}

}  // namespace

std::filesystem::path CodeFolder(const Settings& settings) { return settings.home / "code"; }

absl::Status FollowCode(client::ServiceClient& client, const Visit& visit) {
  const Settings settings = client.settings();
  const Site site = SiteOf(visit.folder);
  if (site.git_folder.empty() || Exclusions(settings).Covers(visit.project, site.root))
    return absl::OkStatus();
  // Read before the memories: notes that are newer would tell of renames that these have yet to follow.
  const std::filesystem::path file =
      CodeFolder(settings) /
      (HexHash(fmt::format("{}\n{}\n{}\n{}\n{}", settings.address, settings.db_path.native(), visit.agent,
                           visit.project, site.git_folder.native())) +
       ".seen");
  const capture::Fields earlier = capture::DecodeFields(ReadFile(file).value_or(""));

  v1::ListTiedMemoriesRequest request;
  request.set_agent_id(visit.agent);
  request.set_project_id(visit.project);
  v1::ListTiedMemoriesResponse tied;
  RETURN_IF_ERROR(client.Call(proto::Method("ListTiedMemories"), request, tied));
  if (tied.memories().empty()) {
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
    return absl::OkStatus();
  }

  ASSIGN_OR_RETURN(const Git git, Git::Open(visit.folder));
  if (git.head().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(Inspection inspection, Inspection::Begin(git, earlier));
  ASSIGN_OR_RETURN(const std::vector<Change> changes, FindChanges(inspection, tied, visit.conversation));
  ASSIGN_OR_RETURN(const bool all_applied, ReportChanges(client, visit, changes));
  // Otherwise the next look must find the same again.
  if (!all_applied || inspection.notes() == earlier) return absl::OkStatus();
  return WritePrivateFileUnsynced(file, capture::EncodeFields(inspection.notes()));
}

void FollowProject(client::ServiceClient& client, const std::string& agent, const Project& project) {
  if (!project.is_repository) return;
  client::IdentifyProject(client, agent, project, {.git = absl::Seconds(10), .service = absl::Seconds(10)});
  FollowCode(client, {.agent = agent, .project = project.id, .folder = project.root}).IgnoreError();
}

}  // namespace remora::cli::code
