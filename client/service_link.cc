#include "client/service_link.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "client/local_service.h"
#include "common/settings/credentials.h"
#include "common/status.h"
#include "common/store/service_socket.h"
#include "remora/v1/control.pb.h"

namespace remora::client {
namespace {

constexpr absl::Duration kGreetingPatience = absl::Seconds(10);
constexpr absl::Duration kStopPatience = absl::Minutes(10);

absl::Status Stop(std::shared_ptr<ServiceLink::Attachment> attachment, const Settings& settings) {
  v1::StopResponse response;
  const absl::Status status = attachment->channel->Call(proto::Method("Stop"), v1::StopRequest(), response,
                                                        {.deadline = absl::Now() + kStopPatience});
  if (!ServiceWentAway(status)) RETURN_IF_ERROR(status);
  attachment.reset();
  if (!settings.address.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const StorePaths paths, LocateStore(settings.db_path));
  return AwaitServiceExit(paths);
}

}  // namespace

struct ServiceLink::Greeted {
  std::shared_ptr<Attachment> attachment = std::make_shared<Attachment>();
  v1::AttachResponse greeting;
};

absl::StatusOr<std::shared_ptr<ServiceLink::Attachment>> ServiceLink::Attached() {
  const absl::MutexLock lock(&mutex_);
  if (attachment_ != nullptr && !LeadsElsewhere()) return attachment_;
  attachment_.reset();
  if (options_.reload_settings) {
    ASSIGN_OR_RETURN(Settings reloaded, LoadSettings({}, options_.environment));
    const absl::MutexLock settings_lock(&settings_mutex_);
    settings_ = std::move(reloaded);
  }
  const Settings ours = settings();
  store_ = ours.address.empty() ? RealPath(ours.db_path) : "";
  if (IsRemote(ours)) {
    ASSIGN_OR_RETURN(attachment_, AttachRemotely(ours));
    return attachment_;
  }
  ASSIGN_OR_RETURN(Greeted fresh, Attach(ours));
  if (ShouldMakeWay(fresh, ours) && !std::exchange(asked_to_make_way_, true)) {
    RETURN_IF_ERROR(Stop(std::move(fresh.attachment), ours));
    ASSIGN_OR_RETURN(fresh, Attach(ours));
  }
  Heed(fresh);
  return attachment_ = std::move(fresh.attachment);
}

// Whether a link on the way to the store has been pointed at another since we attached.
bool ServiceLink::LeadsElsewhere() const {
  const absl::MutexLock lock(&settings_mutex_);
  return !store_.empty() && RealPath(settings_.db_path) != store_;
}

void ServiceLink::Heed(const Greeted& greeted) {
  const auto& differing = greeted.greeting.differing_settings();
  if (absl::c_linear_search(differing, "ACL_FILE")) {
    greeted.attachment->refusal = FailedPrecondition(
        "the running service does not use this client's ACL_FILE, so its limits would not hold; run `remora "
        "stop`, and call again");
  } else if (absl::c_linear_search(differing, "DATABASE_URL")) {
    greeted.attachment->refusal = FailedPrecondition(
        "the running service has another DATABASE_URL than this client, and so another store; give them the "
        "same, in config.toml, and run `remora stop`");
  } else if (!differing.empty()) {
    notice_ = fmt::format(
        "The running service has other values for these settings, and its own apply: {}. Run "
        "`remora stop`; it then starts again with those of the first client to call.",
        absl::StrJoin(differing, ", "));
  }
  if (const std::string& notice = greeted.greeting.store_notice(); !notice.empty())
    notice_ = notice_ && *notice_ != notice ? fmt::format("{} {}", *notice_, notice) : notice;
}

// The store remembers its embedder but not the key, so a client without one starts a service that cannot
// embed.
bool ServiceLink::ShouldMakeWay(const Greeted& greeted, const Settings& settings) const {
  const v1::AttachResponse& greeting = greeted.greeting;
  return options_.may_start && settings.address.empty() &&
         (IsOlderVersion(greeting.version(), options_.version) ||
          (greeting.lacks_api_key() && !settings.embedding_api_key.empty() &&
           !IsOlderVersion(options_.version, greeting.version())));
}

// Plaintext is allowed if there is no token to protect and no TLS setting: the address may be a tunnel.
absl::StatusOr<std::shared_ptr<ServiceLink::Attachment>> ServiceLink::AttachRemotely(
    const Settings& settings) const {
  auto attachment = std::make_shared<Attachment>();
  ASSIGN_OR_RETURN(attachment->token, options_.carries_tokens ? std::string() : ConfiguredToken(settings));
  ServiceChannel::Tls tls;
  ASSIGN_OR_RETURN(tls.authorities, ReadPem("TLS_CA_FILE", settings.tls_ca_file));
  ASSIGN_OR_RETURN(tls.own, ClientKeyPair(settings));
  const bool protects = (options_.carries_tokens || !attachment->token.empty()) && !settings.allow_plaintext;
  const bool uses_tls = protects || !tls.authorities.empty() || tls.own;
  attachment->channel =
      ServiceChannel::ToAddress(settings.address, uses_tls ? std::optional(tls) : std::nullopt);
  return attachment;
}

absl::StatusOr<ServiceLink::Greeted> ServiceLink::Attach(const Settings& settings) const {
  v1::AttachRequest request;
  for (const auto& [name, digest] : StoreWideDigests(settings)) {
    if (settings.chosen.contains(name)) (*request.mutable_setting_digests())[name] = digest;
  }
  Greeted greeted;
  Attachment& attachment = *greeted.attachment;
  ASSIGN_OR_RETURN(attachment.channel, OpenChannel(settings));
  const absl::Time deadline = absl::Now() + kGreetingPatience;
  attachment.presence = attachment.channel->Open(proto::Method("Attach"), {});
  if (attachment.presence->Write(request) && attachment.presence->ReadBy(greeted.greeting, deadline))
    return greeted;
  if (absl::Now() >= deadline)
    return DeadlineExceeded(
        "the service does not answer, though its process is there; is remora-index suspended?");
  RETURN_IF_ERROR(attachment.presence->Finish());
  return Unavailable("the service hung up");
}

absl::StatusOr<std::unique_ptr<ServiceChannel>> ServiceLink::OpenChannel(const Settings& settings) const {
  if (!settings.address.empty()) return ServiceChannel::ToAddress(settings.address, std::nullopt);
  ASSIGN_OR_RETURN(const StorePaths paths, LocateStore(settings.db_path));
  if (options_.may_start) {
    ASSIGN_OR_RETURN(File socket, ConnectOrStart(paths, settings, options_.environment));
    return ServiceChannel::FromSocket(std::move(socket));
  }
  std::optional<File> socket = ConnectToService(paths);
  if (!socket) return NotFound("the service of {} is not running", paths.database.string());
  return ServiceChannel::FromSocket(*std::move(socket));
}

absl::Status ServiceLink::StopService() {
  if (is_remote())
    return FailedPrecondition("REMORA_ADDRESS names a remote service, which is stopped on its own machine");
  ASSIGN_OR_RETURN(std::shared_ptr<Attachment> attachment, Attached());
  Drop(attachment);
  return Stop(std::move(attachment), settings());
}

Settings ServiceLink::settings() const {
  const absl::MutexLock lock(&settings_mutex_);
  return settings_;
}

bool ServiceLink::is_remote() const {
  const absl::MutexLock lock(&settings_mutex_);
  return IsRemote(settings_);
}

void ServiceLink::Drop(const std::shared_ptr<Attachment>& attachment) {
  const absl::MutexLock lock(&mutex_);
  if (attachment_ == attachment) attachment_.reset();
}

std::optional<std::string> ServiceLink::TakeNotice() {
  const absl::MutexLock lock(&mutex_);
  return std::exchange(notice_, std::nullopt);
}

}  // namespace remora::client
