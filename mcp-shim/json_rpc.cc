#include "mcp-shim/json_rpc.h"

#include <nlohmann/json.hpp>

namespace remora::shim {

using client::Json;
using client::Member;

const Json& IdOf(const Json& message) {
  static const Json none;
  const Json& id = Member(message, "id");
  return id.is_number_integer() || (id.is_string() && !client::WasDamaged(id)) ? id : none;
}

Json ResultReply(const Json& id, Json result) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

Json ErrorReply(const Json& id, RpcError code, std::string_view message) {
  Json reply = {{"jsonrpc", "2.0"}};
  if (!id.is_null()) reply["id"] = id;
  reply["error"] = {{"code", static_cast<int>(code)}, {"message", message}};
  return reply;
}

}  // namespace remora::shim
