#include "cli/capture/session.h"

#include "cli/base/terminal.h"
#include "client/identify.h"
#include "client/project/checkout_registry.h"
#include "common/status.h"
#include "remora/v1/notices.pb.h"

namespace remora::cli::capture {

Session::Session(const Settings& settings, ImportOptions options)
    : settings_(settings),
      options_(std::move(options)),
      exclusions_(settings),
      client_(settings, {}),
      report_{.dry_run = options_.dry_run} {}

absl::Status Session::Call(std::string_view method, const proto::pb::Message& request,
                           proto::pb::Message& response) {
  absl::Status status = client_.Call(proto::Method(method), request, response);
  service_failed_ = !status.ok() && !absl::IsInvalidArgument(status) && !absl::IsAlreadyExists(status);
  PrintNotice(client_.TakeNotice());
  return status;
}

void Session::Heed(const v1::Notices& notices) {
  for (const auto& [kind, count] : notices.redacted()) report_.redacted[kind] += count;
}

std::string Session::Identify(const std::string& project, const std::filesystem::path& folder,
                              absl::Time as_of) {
  if (!folder.is_absolute()) return project;
  const Project found = FolderProject(folder, settings_.home, {.as_of = as_of});
  if (found.checkout == nullptr ||
      (found.id != project &&
       std::ranges::count(found.checkout->moves, project, &Checkout::Move::former) == 0)) {
    return project;
  }
  if (!options_.dry_run) {
    client::IdentifyProject(client_, options_.agent, found,
                            {.git = absl::InfiniteDuration(), .service = absl::Minutes(10)});
  }
  return found.id;
}

void Session::Reached(uint64_t in_part) const {
  if (options_.progress && total_ > 0)
    options_.progress(static_cast<double>(done_ + in_part) / static_cast<double>(total_));
}

void Session::FinishPart(uint64_t size) {
  done_ += size;
  Reached(0);
}

absl::Status UnknownFormatError() {
  return InvalidArgument("the format is unknown: this is no transcript that this version of Remora reads");
}

absl::Status ExcludedError(std::string_view name) {
  return PermissionDenied("the setting CAPTURE_EXCLUDE covers {}; to import it, add --capture-exclude none",
                          name);
}

}  // namespace remora::cli::capture
