#include <algorithm>

#include "common/version.h"
#include "index-service/memory/status/release_feed.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/updates.grpc.pb.h"

namespace remora::rpc {
namespace {

constexpr absl::Duration kFeedPatience = absl::Seconds(3);
constexpr absl::Duration kVerdictLife = absl::Hours(24);

void WriteVerdict(const memory::LatestRelease& release, v1::CheckUpdateResponse& out) {
  const bool newer = IsOlderVersion(Version(), release.version);
  const bool yanked = std::ranges::find(release.yanked, Version()) != release.yanked.end();
  out.set_state(IsOlderVersion(release.version, Version()) ? "unlisted" : "ok");
  if (newer) {
    out.set_available(release.version);
    out.set_release_notes(release.notes);
  }
  if (newer || yanked) {
    out.set_state(yanked ? "yanked" : "newer");
    out.set_kind(out.state());
    out.set_message(yanked ? "This version has been withdrawn."
                           : fmt::format("Remora {} is out.", release.version));
  }
}

class UpdatesService final : public GuardedService<v1::Updates> {
 public:
  using GuardedService::GuardedService;

  grpc::Status CheckUpdate(grpc::ServerContext* context, const v1::CheckUpdateRequest* request,
                           v1::CheckUpdateResponse* out) override {
    return Serve(__func__, context, request, out, [&](const memory::Call& /*call*/, const auto& in) {
      const Settings& settings = core().settings();
      out->set_enabled(settings.update_check && !settings.update_feed_url.empty());
      out->set_state(out->enabled() ? "unknown" : "disabled");
      out->set_running(std::string(Version()));
      out->mutable_meta()->set_server_version(std::string(Version()));
      v1::CheckUpdateResponse::Install& install = *out->mutable_install();
      install.set_method("unknown");
      install.set_note("Upgrade Remora the way you installed it.");
      install.set_restart_required(true);
      if (in.apply()) out->mutable_apply_result()->set_reason("Remora never installs anything by itself");
      if (out->enabled()) Consult(settings.update_feed_url, in.refresh(), *out);
      return absl::OkStatus();
    });
  }

 private:
  // A failure keeps the last verdict.
  void Consult(const std::string& feed, bool refresh, v1::CheckUpdateResponse& out) {
    const absl::MutexLock lock(&mutex_);
    if (refresh || core().now() - checked_at_ > kVerdictLife) {
      absl::StatusOr<memory::LatestRelease> fetched = memory::FetchLatestRelease(feed, kFeedPatience);
      out.set_refreshed(fetched.ok());
      if (fetched.ok()) {
        release_ = *std::move(fetched);
        checked_at_ = core().now();
      } else {
        out.set_reason(std::string(Message(fetched.status())));
      }
    }
    if (!release_) return;
    out.set_checked_at(FormatTimestamp(checked_at_));
    WriteVerdict(*release_, out);
  }

  absl::Mutex mutex_;
  std::optional<memory::LatestRelease> release_ ABSL_GUARDED_BY(mutex_);
  absl::Time checked_at_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
};

}  // namespace

std::unique_ptr<grpc::Service> MakeUpdatesService(Guard& guard) {
  return std::make_unique<UpdatesService>(guard);
}

}  // namespace remora::rpc
