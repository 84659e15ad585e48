// Reads the options in remora/v1/options.proto.
#pragma once

#include <absl/status/status.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <string>
#include <vector>

#include "remora/v1/notices.pb.h"
#include "remora/v1/options.pb.h"

namespace remora::proto {

namespace pb = ::google::protobuf;

// The metadata key of a call's request id.
inline constexpr const char* kRequestIdKey = "x-remora-request-id";

// The metadata key that tells one client from another.
inline constexpr const char* kClientKey = "x-remora-client";

// The metadata keys of the editor that a client speaks for, and of its conversation. Stored text is labelled
// with them.
inline constexpr const char* kHostKey = "x-remora-host-bin";
inline constexpr const char* kConversationKey = "x-remora-conversation-bin";

// The metadata key of the project that a shim works in. With the editor, it tells which conversation a tool
// is called in.
inline constexpr const char* kProjectKey = "x-remora-project-bin";
// The trailing metadata key of a v1::Failure.
inline constexpr const char* kFailureKey = "x-remora-failure-bin";

// A client keeps the last value that it got under this trailing key, and sends it with every call. So its
// own pause outlives the service, and binds nobody else.
inline constexpr const char* kPausedUntilKey = "x-remora-paused-until";

inline constexpr const char* kNoticesKey = "x-remora-notices-bin";
inline constexpr const char* kAuthorizationKey = "authorization";
// The metadata key by which a proxy sends each agent's calls to one host.
inline constexpr const char* kAgentKey = "x-remora-agent";
// A call that has this key comes from a client that remembers nothing, so the service keeps its pause.
inline constexpr const char* kStatelessKey = "x-remora-stateless";

// The largest gRPC message that either side takes.
inline constexpr int kMaxMessageBytes = 64 << 20;
inline constexpr int kMaxMetadataBytes = 32 << 10;  // A JWT may be long.

// Streamed records are sent in messages of about this size.
inline constexpr size_t kBatchBytes = 256 << 10;

// Every RPC of remora.v1, in a stable order.
const std::vector<const pb::MethodDescriptor*>& AllMethods();

// The RPC called `name` ("Store"), which must exist. Names are unique across the services.
const pb::MethodDescriptor& Method(std::string_view name);

// "/remora.v1.Memories/Store".
std::string PathOf(const pb::MethodDescriptor& method);

// The name of its tool, if it is one; otherwise its own.
std::string DisplayName(const pb::MethodDescriptor& method);

const v1::ToolOptions& ToolOptionsOf(const pb::MethodDescriptor& method);
const v1::JsonOptions& JsonOptionsOf(const pb::FieldDescriptor& field);
std::string JsonKey(const pb::FieldDescriptor& field);
// The field that may stand for a whole message of this type, or null.
const pb::FieldDescriptor* ShorthandOf(const pb::Descriptor& type);

// A status that carries, or gives up, the details of its failure.
absl::Status WithDetails(absl::Status status, const v1::Failure& details);
v1::Failure DetailsOf(const absl::Status& status);

// Gives omitted fields their fallbacks, and checks ranges, lengths and choices.
// InvalidArgument names the field by its JSON path.
absl::Status CompleteAndCheck(pb::Message& message);

}  // namespace remora::proto
