#pragma once

#include <string>

#include "client/service_client.h"

namespace remora::shim {

// What the operating context wants every conversation told; empty if nothing. It never waits for a local
// service, and only briefly for a remote one.
std::string OperatorSummary(client::ServiceClient& client);

}  // namespace remora::shim
