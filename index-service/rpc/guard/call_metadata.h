#pragma once

#include <grpcpp/server_context.h>

#include <string>

namespace remora::rpc {

// Empty if the call has no such key.
inline std::string Metadata(const grpc::ServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  return found == context.client_metadata().end() ? ""
                                                  : std::string(found->second.data(), found->second.size());
}

}  // namespace remora::rpc
