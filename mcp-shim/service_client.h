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

  // Stops the service and waits for it to exit.
  absl::Status StopService();

  // Something that the user should hear once: that the service runs with other settings than ours.
  std::optional<std::string> TakeNotice();

  const Settings& settings() const { return settings_; }

 private:
  struct Attachment;

  absl::Status WithRetries(Cancellation* cancellation,
                           absl::FunctionRef<absl::Status(ServiceChannel&, const CallOptions&)> attempt);
  absl::StatusOr<std::shared_ptr<Attachment>> Attached();
  absl::StatusOr<std::shared_ptr<Attachment>> Attach() const;
  absl::StatusOr<std::unique_ptr<ServiceChannel>> OpenChannel() const;
  absl::Status Stop(std::shared_ptr<Attachment> attachment) const;
  // Forgets `attachment`, unless another has taken its place.
  void Drop(const std::shared_ptr<Attachment>& attachment);

  const Settings settings_;
  const Options options_;
  const std::string id_;

  absl::Mutex mutex_;
  std::shared_ptr<Attachment> attachment_ ABSL_GUARDED_BY(mutex_);
  bool asked_to_make_way_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<std::string> notice_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace remora::shim
