#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <optional>
#include <string>

#include "index-service/access/caller.h"

namespace remora::rpc {

// The agent that `request` means by naming none, if its method and the caller's grants leave no doubt.
std::optional<std::string> ImpliedAgent(const google::protobuf::MethodDescriptor& method,
                                        const google::protobuf::Message& request,
                                        const access::Caller& caller);

// The refusal of a call of `tool`, for lack of `level` on `agent`.
absl::Status Denial(const std::string& tool, const access::Caller& caller, const std::string& agent,
                    access::Level level, const std::string& why);

// PermissionDenied, with details, unless the caller's grants cover what the method declares that it needs.
absl::Status CheckAccess(const google::protobuf::MethodDescriptor& method,
                         const google::protobuf::Message& request, const access::Caller& caller);

}  // namespace remora::rpc
