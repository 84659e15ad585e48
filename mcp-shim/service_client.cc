#include "mcp-shim/service_client.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "common/status.h"
#include "mcp-shim/local_service.h"
#include "remora/v1/control.pb.h"

namespace remora::shim {
namespace {

namespace pb = proto::pb;

constexpr int kMostAttempts = 6;
constexpr absl::Duration kFirstPause = absl::Milliseconds(10);
constexpr absl::Duration kGreetingPatience = absl::Seconds(10);
constexpr absl::Duration kCallPatience = absl::Minutes(10);

// Led by the time, so that the service's table of receipts grows at one end.
std::string NewId() { return fmt::format("{:013x}{:016x}", absl::ToUnixMicros(absl::Now()), RandomBits()); }

// Cancelled, when it was not our doing, is what a service on its way out says.
bool ServiceWentAway(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

}  // namespace

// The open stream is what makes us count as a client.
struct ServiceClient::Attachment {
  std::unique_ptr<ServiceChannel> channel;
  std::unique_ptr<Stream> presence;
  v1::AttachResponse greeting;
  absl::Status refusal;  // Why calls may not use it.
};

ServiceClient::ServiceClient(Settings settings, Options options)
    : options_(std::move(options)), id_(NewId()), settings_(std::move(settings)) {}

ServiceClient::~ServiceClient() = default;

absl::Status ServiceClient::Call(const pb::MethodDescriptor& method, const pb::Message& request,
                                 pb::Message& response, Cancellation* cancellation) {
  return WithRetries(cancellation, [&](ServiceChannel& channel, CallOptions options) {
    options.deadline = absl::Now() + kCallPatience;
    return channel.Call(method, request, response, options);
  });
}

absl::Status ServiceClient::Converse(const pb::MethodDescriptor& method, Cancellation* cancellation,
                                     absl::FunctionRef<absl::Status(Stream&)> converse) {
  return WithRetries(cancellation, [&](ServiceChannel& channel, const CallOptions& options) {
    const std::unique_ptr<Stream> stream = channel.Open(method, options);
    RETURN_IF_ERROR(converse(*stream));
    return stream->Finish();
  });
}

absl::Status ServiceClient::WithRetries(
    Cancellation* cancellation,
    absl::FunctionRef<absl::Status(ServiceChannel&, const CallOptions&)> attempt) {
  CallOptions options{.metadata = {{proto::kRequestIdKey, NewId()}, {proto::kClientKey, id_}},
                      .cancellation = cancellation};
  options.on_trailer = [this](std::string_view key, std::string_view value) {
    const absl::MutexLock lock(&state_mutex_);
    if (key == proto::kPausedUntilKey) paused_until_ = value;
  };
  {
    const absl::MutexLock lock(&state_mutex_);
    if (!paused_until_.empty()) options.metadata[proto::kPausedUntilKey] = paused_until_;
    options.metadata[proto::kHostKey] = host_;
    options.metadata[proto::kConversationKey] = conversation_;
  }
  absl::Duration pause = kFirstPause;
  for (int attempts = 1;; ++attempts) {
    const absl::StatusOr<std::shared_ptr<Attachment>> attachment = Attached();
    if (attachment.ok() && !(*attachment)->refusal.ok()) {
      Drop(*attachment);  // Staying would keep that service alive.
      return (*attachment)->refusal;
    }
    absl::Status status = attachment.ok() ? attempt(*(*attachment)->channel, options) : attachment.status();
    if (!ServiceWentAway(status) || (cancellation != nullptr && cancellation->cancelled())) return status;
    if (attachment.ok()) Drop(*attachment);
    if (attempts == kMostAttempts) return Annotate(status, "cannot reach the memory service");
    absl::SleepFor(std::exchange(pause, 3 * pause));
  }
}

absl::StatusOr<std::shared_ptr<ServiceClient::Attachment>> ServiceClient::Attached() {
  const absl::MutexLock lock(&mutex_);
  if (attachment_ != nullptr) return attachment_;
  if (options_.reload_settings) {
    ASSIGN_OR_RETURN(Settings reloaded, LoadSettings({}, options_.environment));
    const absl::MutexLock state_lock(&state_mutex_);
    settings_ = std::move(reloaded);
  }
  const Settings ours = settings();
  ASSIGN_OR_RETURN(std::shared_ptr<Attachment> fresh, Attach(ours));
  if (ShouldMakeWay(*fresh, ours) && !std::exchange(asked_to_make_way_, true)) {
    RETURN_IF_ERROR(Stop(std::move(fresh), ours));
    ASSIGN_OR_RETURN(fresh, Attach(ours));
  }
  const auto& differing = fresh->greeting.differing_settings();
  if (absl::c_linear_search(differing, "ACL_FILE")) {
    fresh->refusal = FailedPrecondition(
        "the running service does not use this client's ACL_FILE, so its limits would "
        "not hold; run `remora stop`, and call again");
  } else if (!differing.empty()) {
    notice_ = fmt::format(
        "The running service has other values for these settings, and its own apply: {}. Run "
        "`remora stop`; it then starts again with those of the first client to call.",
        absl::StrJoin(differing, ", "));
  }
  if (const std::string& notice = fresh->greeting.store_notice(); !notice.empty())
    notice_ = notice_ && *notice_ != notice ? fmt::format("{} {}", *notice_, notice) : notice;
  return attachment_ = std::move(fresh);
}

// The store remembers its embedder but not the key, so a client without one starts a service that cannot
// embed.
bool ServiceClient::ShouldMakeWay(const Attachment& attachment, const Settings& settings) const {
  return options_.may_start && settings.address.empty() &&
         (IsOlderVersion(attachment.greeting.version(), options_.version) ||
          (attachment.greeting.lacks_api_key() && !settings.embedding_api_key.empty() &&
           !IsOlderVersion(options_.version, attachment.greeting.version())));
}

absl::StatusOr<std::shared_ptr<ServiceClient::Attachment>> ServiceClient::Attach(
    const Settings& settings) const {
  v1::AttachRequest request;
  for (const auto& [name, digest] : StoreWideDigests(settings)) {
    if (settings.chosen.contains(name)) (*request.mutable_setting_digests())[name] = digest;
  }
  auto attachment = std::make_shared<Attachment>();
  ASSIGN_OR_RETURN(attachment->channel, OpenChannel(settings));
  const absl::Time deadline = absl::Now() + kGreetingPatience;
  attachment->presence = attachment->channel->Open(proto::Method("Attach"), {});
  if (attachment->presence->Write(request) && attachment->presence->ReadBy(attachment->greeting, deadline))
    return attachment;
  if (absl::Now() >= deadline) {
    return DeadlineExceeded(
        "the service does not answer, though its process is there; is remora-index suspended?");
  }
  RETURN_IF_ERROR(attachment->presence->Finish());
  return Unavailable("the service hung up");
}

absl::StatusOr<std::unique_ptr<ServiceChannel>> ServiceClient::OpenChannel(const Settings& settings) const {
  if (!settings.address.empty()) return ServiceChannel::ToAddress(settings.address);
  ASSIGN_OR_RETURN(const StorePaths paths, LocateStore(settings.db_path));
  if (options_.may_start) {
    ASSIGN_OR_RETURN(File socket, ConnectOrStart(paths, settings, options_.environment));
    return ServiceChannel::FromSocket(std::move(socket));
  }
  std::optional<File> socket = ConnectSocket(paths.socket);
  if (!socket) return NotFound("the service of {} is not running", paths.database.string());
  return ServiceChannel::FromSocket(*std::move(socket));
}

absl::Status ServiceClient::StopService() {
  ASSIGN_OR_RETURN(std::shared_ptr<Attachment> attachment, Attached());
  Drop(attachment);
  return Stop(std::move(attachment), settings());
}

absl::Status ServiceClient::Stop(std::shared_ptr<Attachment> attachment, const Settings& settings) {
  v1::StopResponse response;
  const absl::Status status = attachment->channel->Call(proto::Method("Stop"), v1::StopRequest(), response,
                                                        {.deadline = absl::Now() + kCallPatience});
  if (!ServiceWentAway(status)) RETURN_IF_ERROR(status);
  attachment.reset();
  if (!settings.address.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const StorePaths paths, LocateStore(settings.db_path));
  return AwaitServiceExit(paths);
}

void ServiceClient::SpeakFor(std::string_view host, std::string_view conversation) {
  constexpr size_t kLongestName = 256;
  const absl::MutexLock lock(&state_mutex_);
  host_ = host.substr(0, kLongestName);
  conversation_ = conversation.substr(0, kLongestName);
}

Settings ServiceClient::settings() const {
  const absl::MutexLock lock(&state_mutex_);
  return settings_;
}

void ServiceClient::Drop(const std::shared_ptr<Attachment>& attachment) {
  const absl::MutexLock lock(&mutex_);
  if (attachment_ == attachment) attachment_.reset();
}

std::optional<std::string> ServiceClient::TakeNotice() {
  const absl::MutexLock lock(&mutex_);
  return std::exchange(notice_, std::nullopt);
}

}  // namespace remora::shim
