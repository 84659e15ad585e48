#include "client/service_channel.h"

#include <grpcpp/create_channel_posix.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <optional>

namespace remora::client {
namespace {

namespace pb = proto::pb;
using Stub = grpc::TemplatedGenericStub<pb::Message, pb::Message>;

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // ServiceClient retries, and knows which calls it may.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

// The generic stub is asynchronous. This drives one call of it, an operation at a time.
class BlockingCall {
 public:
  explicit BlockingCall(const CallOptions& options) : on_trailer_(options.on_trailer) {
    for (const auto& [key, value] : options.metadata) context_.AddMetadata(key, value);
    if (options.deadline != absl::InfiniteFuture())
      context_.set_deadline(absl::ToChronoTime(options.deadline));
    if (options.cancellation != nullptr)
      scope_.emplace(*options.cancellation, [this] { context_.TryCancel(); });
  }

  grpc::ClientContext* context() { return &context_; }
  grpc::CompletionQueue* queue() { return &queue_; }
  grpc::Status* status() { return &status_; }

  bool Await(absl::Time deadline = absl::InfiniteFuture()) {
    void* tag = nullptr;
    bool ok = false;
    if (deadline != absl::InfiniteFuture()) {
      if (queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(deadline)) == grpc::CompletionQueue::GOT_EVENT)
        return ok;
      context_.TryCancel();
    }
    return queue_.Next(&tag, &ok) && ok;
  }

  absl::Status AwaitStatus() {
    Await();
    absl::Status status(static_cast<absl::StatusCode>(status_.error_code()), status_.error_message());
    for (const auto& [key, value] : context_.GetServerTrailingMetadata()) {
      if (key == proto::kFailureKey)
        status.SetPayload(proto::kFailureKey, absl::Cord(absl::string_view(value.data(), value.size())));
      if (on_trailer_) on_trailer_({key.data(), key.size()}, {value.data(), value.size()});
    }
    return status;
  }

 private:
  const std::function<void(std::string_view, std::string_view)> on_trailer_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  grpc::Status status_;
  std::optional<Cancellation::Scope> scope_;
};

class GrpcStream final : public Stream {
 public:
  GrpcStream(Stub& stub, const pb::MethodDescriptor& method, const CallOptions& options)
      : path_(proto::PathOf(method)),
        call_(options),
        stream_(stub.PrepareCall(call_.context(), path_, call_.queue())) {
    stream_->StartCall(this);
    call_.Await();
  }

  ~GrpcStream() override {
    if (finished_) return;
    call_.context()->TryCancel();
    Finish().IgnoreError();
  }

  bool Write(const pb::Message& message) override {
    stream_->Write(message, this);
    return call_.Await();
  }

  bool Read(pb::Message& message) override { return ReadBy(message, absl::InfiniteFuture()); }

  bool ReadBy(pb::Message& message, absl::Time deadline) override {
    stream_->Read(&message, this);
    return call_.Await(deadline);
  }

  void EndWrites() override {
    stream_->WritesDone(this);
    call_.Await();
  }

  absl::Status Finish() override {
    finished_ = true;
    stream_->Finish(call_.status(), this);
    return call_.AwaitStatus();
  }

 private:
  const std::string path_;
  BlockingCall call_;
  const std::unique_ptr<grpc::ClientAsyncReaderWriter<pb::Message, pb::Message>> stream_;
  bool finished_ = false;
};

class GrpcChannel final : public ServiceChannel {
 public:
  explicit GrpcChannel(const std::shared_ptr<grpc::Channel>& channel) : stub_(channel) {}

  absl::Status Call(const pb::MethodDescriptor& method, const pb::Message& request, pb::Message& response,
                    const CallOptions& options) override {
    const std::string path = proto::PathOf(method);
    BlockingCall call(options);
    const auto reader = stub_.PrepareUnaryCall(call.context(), path, request, call.queue());
    reader->StartCall();
    reader->Finish(&response, call.status(), this);
    return call.AwaitStatus();
  }

  std::unique_ptr<Stream> Open(const pb::MethodDescriptor& method, const CallOptions& options) override {
    return std::make_unique<GrpcStream>(stub_, method, options);
  }

 private:
  Stub stub_;
};

}  // namespace

std::unique_ptr<ServiceChannel> ServiceChannel::FromSocket(File socket) {
  return std::make_unique<GrpcChannel>(
      grpc::CreateCustomInsecureChannelFromFd("remora", socket.Release(), Arguments()));
}

std::unique_ptr<ServiceChannel> ServiceChannel::ToAddress(const std::string& target,
                                                          const std::optional<Tls>& tls) {
  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (tls) {
    const KeyPair own = tls->own.value_or(KeyPair());
    credentials = grpc::SslCredentials({tls->authorities, own.key, own.certificates});
  }
  grpc::ChannelArguments arguments = Arguments();
  if (!target.starts_with("unix")) {
    // Keep-alive pings detect a host that went down without closing the connection.
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 15'000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  return std::make_unique<GrpcChannel>(grpc::CreateCustomChannel(target, credentials, arguments));
}

}  // namespace remora::client
