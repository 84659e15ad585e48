#pragma once

#include "index-service/rpc/acl.h"
#include "proto/schema.h"

namespace remora::rpc {

// Whether `grants` allow the request, by its RPC's declared access.
// PermissionDenied: the message is "permission_denied", which callers match on, and the details say why.
absl::Status CheckAccess(const proto::pb::MethodDescriptor& method, const proto::pb::Message& request,
                         const std::string& client, const Grants& grants);

}  // namespace remora::rpc
