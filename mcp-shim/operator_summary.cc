#include "mcp-shim/operator_summary.h"

#include "common/settings/operating_context.h"
#include "common/utf8.h"
#include "remora/v1/policy.pb.h"

namespace remora::shim {

// A broken file is for check_health to report; it must not cost the handshake.
std::string OperatorSummary(client::ServiceClient& client) {
  if (!client.is_remote()) {
    const auto context = ReadOperatingContext(client.settings()).value_or(std::nullopt);
    return context ? std::string(utf8::Trim(context->summary)) : "";
  }
  v1::OperatingContextResponse response;
  client
      .CallWithin(absl::Milliseconds(200), proto::Method("GetOperatingContext"),
                  v1::OperatingContextRequest(), response)
      .IgnoreError();
  return std::string(utf8::Trim(response.overview().instructions_summary()));
}

}  // namespace remora::shim
