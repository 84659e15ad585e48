// One connection to a service. Calls go by descriptor, so a new RPC needs no code here.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

#include <map>
#include <memory>
#include <string>

#include "client/cancellation.h"
#include "common/os/file.h"
#include "common/settings/tls_files.h"
#include "proto/schema.h"

namespace remora::client {

struct CallOptions {
  std::map<std::string, std::string> metadata;
  absl::Time deadline = absl::InfiniteFuture();
  Cancellation* cancellation = nullptr;
  // Called with each key and value of the trailing metadata. May be empty.
  std::function<void(std::string_view, std::string_view)> on_trailer;
};

// A streaming call, for one thread. Destroying it before Finish cancels it.
class Stream {
 public:
  virtual ~Stream() = default;

  // These two return false once the call has ended; Finish then says how.
  virtual bool Write(const proto::pb::Message& message) = 0;
  virtual bool Read(proto::pb::Message& message) = 0;

  // Also cancels the call if no message has come by `deadline`.
  virtual bool ReadBy(proto::pb::Message& message, absl::Time deadline) = 0;

  virtual void EndWrites() = 0;
  virtual absl::Status Finish() = 0;
};

// Thread-safe.
class ServiceChannel {
 public:
  // Over a connected socket. It never reconnects by itself, so it always reaches the same process.
  static std::unique_ptr<ServiceChannel> FromSocket(File socket);
  struct Tls {
    std::string authorities;  // Empty for the system's.
    std::optional<KeyPair> own;
  };
  static std::unique_ptr<ServiceChannel> ToAddress(const std::string& target, const std::optional<Tls>& tls);

  virtual ~ServiceChannel() = default;

  virtual absl::Status Call(const proto::pb::MethodDescriptor& method, const proto::pb::Message& request,
                            proto::pb::Message& response, const CallOptions& options) = 0;
  virtual std::unique_ptr<Stream> Open(const proto::pb::MethodDescriptor& method,
                                       const CallOptions& options) = 0;
};

}  // namespace remora::client
