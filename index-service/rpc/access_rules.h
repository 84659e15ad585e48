#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "index-service/access/caller.h"

namespace remora::rpc {

// PermissionDenied, with details, unless the caller's grants cover what the method declares that it needs.
absl::Status CheckAccess(const google::protobuf::MethodDescriptor& method,
                         const google::protobuf::Message& request, const access::Caller& caller);

}  // namespace remora::rpc
