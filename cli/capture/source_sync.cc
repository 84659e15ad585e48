#include <absl/container/flat_hash_set.h>

#include "cli/capture/source_import.h"
#include "cli/sources/commits.h"
#include "cli/sources/survey.h"
#include "client/project/repository.h"
#include "common/clock.h"
#include "common/hash.h"
#include "common/status.h"
#include "common/store/sourced.h"
#include "common/utf8.h"
#include "remora/v1/sources.pb.h"

namespace remora::cli::capture {
namespace {

// Each call is one transaction, for which other writers wait.
constexpr int kCommitsInCall = 250;

void AddPassage(const sources::Passage& passage, v1::SyncSourcesRequest& request) {
  v1::SyncSourcesRequest::Passage& out = *request.add_passages();
  out.set_content(passage.text);
  out.set_kind(passage.kind);
  out.set_when(passage.when);
  out.mutable_files()->Assign(passage.files.begin(), passage.files.end());
  if (passage.time) out.set_timestamp(FormatTimestamp(*passage.time));
  out.set_file(passage.file);
  out.set_heading(passage.heading);
  out.mutable_loaded_by()->Assign(passage.loaded_by.begin(), passage.loaded_by.end());
  out.set_commit(passage.commit);
}

class SourceSender {
 public:
  SourceSender(Session& session, const Git* git, sources::Followed& followed)
      : session_(session), git_(git), followed_(followed) {}

  absl::Status SendSections() {
    const sources::SurveyRequest wanted{.root = followed_.root,
                                        .in_repository = !SiteOf(followed_.root).git_folder.empty(),
                                        .git = git_,
                                        .whole = followed_.whole,
                                        .named = followed_.files,
                                        .longest_text = longest_text_};
    ASSIGN_OR_RETURN(sources::Survey survey, sources::TakeSurvey(wanted));
    v1::SyncSourcesRequest request = NewRequest();
    request.mutable_named_files()->Assign(followed_.files.begin(), followed_.files.end());
    request.mutable_unread_files()->Assign(survey.unread.begin(), survey.unread.end());
    const bool lacks_git = wanted.in_repository && git_ == nullptr;
    request.set_whole_repository(followed_.whole && !lacks_git);
    // Without git not all of it was searched, so only the files that were read can have lost a section.
    if (lacks_git) request.mutable_named_files()->Add(survey.read.begin(), survey.read.end());
    for (const sources::Passage& passage : survey.passages) AddPassage(passage, request);
    const std::string digest = DigestOf(request);
    if (digest == followed_.digest) return absl::OkStatus();

    report_.files_read += std::ssize(survey.read);
    report_.skipped[Skip::kInactive] += survey.void_decisions;
    report_.problems.insert(report_.problems.end(), survey.problems.begin(), survey.problems.end());
    sources::DatePassages(wanted, survey.passages);
    request.clear_passages();
    for (const sources::Passage& passage : survey.passages) AddPassage(passage, request);
    RETURN_IF_ERROR(Send(request, report_.memories));
    followed_.digest = digest;
    return absl::OkStatus();
  }

  absl::Status SendCommits() {
    if (!followed_.whole || git_ == nullptr || git_->head().empty() || git_->head() == followed_.head)
      return absl::OkStatus();
    if (session_.options().progress) {
      ASSIGN_OR_RETURN(const uint64_t count, sources::CountCommits(*git_, followed_.head));
      session_.Expect(count);
    }
    v1::SyncSourcesRequest request = NewRequest();
    // A message may have been committed twice, and its newest commit stands for it.
    absl::flat_hash_set<uint64_t> seen;
    RETURN_IF_ERROR(
        sources::ForEachCommit(*git_, followed_.head, [&](std::optional<sources::Passage> commit) {
          session_.FinishPart(1);
          if (!commit) {
            ++report_.commits_without_reason;
          } else if (seen.insert(StableHash(commit->text)).second) {
            commit->text.resize(utf8::Prefix(commit->text, longest_text_).size());
            AddPassage(*commit, request);
          }
          if (request.passages_size() < kCommitsInCall) return absl::OkStatus();
          return Send(std::exchange(request, NewRequest()), report_.commits);
        }));
    if (request.passages_size() > 0) RETURN_IF_ERROR(Send(request, report_.commits));
    followed_.head = git_->head();
    return absl::OkStatus();
  }

 private:
  v1::SyncSourcesRequest NewRequest() const {
    v1::SyncSourcesRequest request;
    request.set_agent_id(session_.options().agent);
    request.set_project_id(followed_.project);
    request.set_origin(followed_.origin);
    request.set_dry_run(session_.options().dry_run);
    if (session_.options().occasion == Occasion::kHook) request.set_named_at(followed_.named_at);
    return request;
  }

  // A checkout touches files without changing them.
  static std::string DigestOf(v1::SyncSourcesRequest request) {
    request.clear_named_at();
    for (v1::SyncSourcesRequest::Passage& passage : *request.mutable_passages()) passage.clear_timestamp();
    return HexHash(request.SerializeAsString());
  }

  absl::Status Send(const v1::SyncSourcesRequest& request, Report::Counts& counts) {
    v1::SyncSourcesResponse response;
    RETURN_IF_ERROR(session_.Call("SyncSources", request, response));
    if (response.project_erased()) {
      followed_.whole = false;
      followed_.files.clear();
      return absl::OkStatus();
    }
    if (!response.done()) return Cancelled("saving is paused; `remora resume` ends that");
    session_.Heed(response.notices());
    counts.added += response.added();
    counts.known += response.known();
    report_.superseded += response.superseded();
    report_.retired += response.retired();
    report_.skipped[Skip::kForgotten] += response.withheld();
    report_.problems.insert(report_.problems.end(), response.problems().begin(), response.problems().end());
    if (response.added() > 0) report_.projects.insert(followed_.project);
    return absl::OkStatus();
  }

  Session& session_;
  const Git* const git_;
  sources::Followed& followed_;
  Report& report_ = session_.report();
  const size_t longest_text_ = static_cast<size_t>(session_.settings().max_content_length);
};

}  // namespace

absl::Status SyncSource(Session& session, const Git* git, sources::Followed& followed) {
  session.SpeakFor(kSourceWriter);
  SourceSender sender(session, git, followed);
  RETURN_IF_ERROR(sender.SendSections());
  return sender.SendCommits();
}

}  // namespace remora::cli::capture
