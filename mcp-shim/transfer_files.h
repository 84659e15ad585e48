// Export and import, whose files are the client's to read and write. Both stream: memory does not grow
// with the file.
#pragma once

#include "mcp-shim/service_client.h"
#include "remora/v1/transfer.pb.h"

namespace remora::shim {

// The tools' paths come from a model. With the setting EXPORT_DIR they must lie inside that folder, links
// followed; without it, they may hold no "..".

// Replaces the target atomically, and only if it is empty or an earlier export.
absl::Status ExportToFile(ServiceClient& client, const v1::ExportArguments& arguments,
                          v1::ExportResult& result, Cancellation* cancellation);

absl::Status ImportFromFile(ServiceClient& client, const v1::ImportArguments& arguments,
                            v1::ImportResponse& result, Cancellation* cancellation);

}  // namespace remora::shim
