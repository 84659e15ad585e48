#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>
#include <optional>
#include <string>

#include "common/settings.h"
#include "common/version.h"
#include "mcp-shim/service_channel.h"

namespace remora::shim {

// A client of the service, for as long as it exists. It connects on first use, starting the service if it
// must, and outlives a crash: it connects again and repeats the call, which takes effect once. Thread-safe.
class ServiceClient {
 public:
  struct Options {
    bool may_start = true;  // Otherwise a call fails with NotFound while no service runs.
    Environment environment = CurrentEnvironment();  // For a service that it starts.
    std::string version{Version()};                  // An older local service is asked to make way, once.
    // Reads the settings afresh for each connection, so that a long-lived client follows config.toml.
    bool reload_settings = false;
    std::string host = "cli";  // What stored text is labelled with, until SpeakFor says otherwise.
  };

  ServiceClient(Settings settings, Options options);
  ~ServiceClient();

  // Connects now, so that the first call need not wait.
  absl::Status Connect() { return Attached().status(); }

  absl::Status Call(const proto::pb::MethodDescriptor& method, const proto::pb::Message& request,
                    proto::pb::Message& response, Cancellation* cancellation = nullptr);

  // Opens a stream, lets `converse` use it, and finishes it. `converse` runs again from the start if the
  // service goes away. If it fails, the call is cancelled.
  absl::Status Converse(const proto::pb::MethodDescriptor& method, Cancellation* cancellation,
                        absl::FunctionRef<absl::Status(Stream&)> converse);

  // Names the editor whose calls these are, and its conversation if that is known.
  void SpeakFor(std::string_view host, std::string_view conversation = "");

  // Stops the service and waits for it to exit.
  absl::Status StopService();

  // Something that the user should hear once: that the service runs with other settings than ours.
  std::optional<std::string> TakeNotice();

  Settings settings() const;

 private:
  struct Attachment;

  absl::Status WithRetries(Cancellation* cancellation,
                           absl::FunctionRef<absl::Status(ServiceChannel&, const CallOptions&)> attempt);
  absl::StatusOr<std::shared_ptr<Attachment>> Attached();
  absl::StatusOr<std::shared_ptr<Attachment>> Attach(const Settings& settings) const;
  absl::StatusOr<std::unique_ptr<ServiceChannel>> OpenChannel(const Settings& settings) const;
  bool ShouldMakeWay(const Attachment& attachment, const Settings& settings) const;
  static absl::Status Stop(std::shared_ptr<Attachment> attachment, const Settings& settings);
  // Forgets `attachment`, unless another has taken its place.
  void Drop(const std::shared_ptr<Attachment>& attachment);

  const Options options_;
  const std::string id_;

  mutable absl::Mutex state_mutex_;
  Settings settings_ ABSL_GUARDED_BY(state_mutex_);
  std::string paused_until_ ABSL_GUARDED_BY(state_mutex_);
  std::string host_ ABSL_GUARDED_BY(state_mutex_) = options_.host;
  std::string conversation_ ABSL_GUARDED_BY(state_mutex_);

  absl::Mutex mutex_;  // Held while connecting.
  std::shared_ptr<Attachment> attachment_ ABSL_GUARDED_BY(mutex_);
  bool asked_to_make_way_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<std::string> notice_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::shim
