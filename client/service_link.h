#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>
#include <string>

#include "client/service_channel.h"
#include "common/settings/settings.h"
#include "common/version.h"

namespace remora::client {

// Whether the service is reached over a network.
inline bool IsRemote(const Settings& settings) {
  return !settings.address.empty() && !settings.address.starts_with("unix:") &&
         !settings.address.starts_with("unix-abstract:");
}

// A process's connection to the service: finding or starting it, and making a new one when that is lost.
// Thread-safe.
class ServiceLink {
 public:
  struct Options {
    bool may_start = true;  // Otherwise a call fails with NotFound while no service runs.
    Environment environment = CurrentEnvironment();  // For a service that it starts.
    std::string version{Version()};                  // An older local service is asked to make way, once.
    // Reads the settings afresh for each connection, so that a long-lived client follows config.toml.
    bool reload_settings = false;
    std::string host = "cli";     // What stored text is labelled with, until SpeakFor says otherwise.
    bool carries_tokens = false;  // It forwards other clients' tokens, as a gateway does.
  };

  struct Attachment {
    std::unique_ptr<ServiceChannel> channel;
    std::unique_ptr<Stream> presence;  // The Attach stream, which keeps a local service alive.
    std::string token;                 // Our own, for a remote service.
    absl::Status refusal;              // Why calls may not use it.
  };

  ServiceLink(Settings settings, Options options)
      : options_(std::move(options)), settings_(std::move(settings)) {}

  // To a remote service this sends nothing, so it does not show that one is there.
  absl::StatusOr<std::shared_ptr<Attachment>> Attached();
  // Forgets `attachment`, unless another has taken its place.
  void Drop(const std::shared_ptr<Attachment>& attachment);

  // Stops the service and waits for it to exit.
  absl::Status StopService();

  std::optional<std::string> TakeNotice();
  Settings settings() const;
  bool is_remote() const;

 private:
  struct Greeted;

  absl::StatusOr<std::shared_ptr<Attachment>> AttachRemotely(const Settings& settings) const;
  absl::StatusOr<Greeted> Attach(const Settings& settings) const;
  absl::StatusOr<std::unique_ptr<ServiceChannel>> OpenChannel(const Settings& settings) const;
  bool ShouldMakeWay(const Greeted& greeted, const Settings& settings) const;
  bool LeadsElsewhere() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Heed(const Greeted& greeted) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;
  mutable absl::Mutex settings_mutex_;
  Settings settings_ ABSL_GUARDED_BY(settings_mutex_);
  absl::Mutex mutex_;  // Held while connecting.
  std::shared_ptr<Attachment> attachment_ ABSL_GUARDED_BY(mutex_);
  std::filesystem::path store_ ABSL_GUARDED_BY(mutex_);  // The attachment's, unless it is by address.
  bool asked_to_make_way_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<std::string> notice_ ABSL_GUARDED_BY(mutex_);
};

// A service that is stopping answers Cancelled, so that counts unless the caller cancelled.
inline bool ServiceWentAway(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

}  // namespace remora::client
