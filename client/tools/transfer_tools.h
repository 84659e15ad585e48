// The export and import tools. Their paths come from a model: with the setting EXPORT_DIR they must lie
// inside that folder, links followed; without it, they may hold no "..".
#pragma once

#include "client/service_client.h"
#include "remora/v1/transfer.pb.h"

namespace remora::client {

absl::Status ExportToFile(ServiceClient& client, const v1::ExportArguments& arguments,
                          v1::ExportResult& result, Cancellation* cancellation);
absl::Status ImportFromFile(ServiceClient& client, const v1::ImportArguments& arguments,
                            v1::ImportResponse& result, Cancellation* cancellation);

}  // namespace remora::client
