// Export and import, whose files are the client's to read and write. Both stream: memory does not grow
// with the file. These take any path; transfer_tools.h confines a model's.
#pragma once

#include <functional>

#include "client/service_client.h"
#include "remora/v1/transfer.pb.h"

namespace remora::client {

// Hears what is going on, and what share of that is done.
using Progress = std::function<void(std::string_view stage, double share)>;

struct TransferHooks {
  Progress progress;  // Optional.
  Cancellation* cancellation = nullptr;
};

// Replaces the target atomically, and only if it is empty, or an export that the new one supersedes: not
// another agent's, and not one with records if the new one has none.
absl::Status WriteExport(ServiceClient& client, const v1::ExportRequest& request,
                         const std::filesystem::path& path, v1::ExportResult& result,
                         const TransferHooks& hooks);

// Writes to something that cannot be taken back, such as a pipe. `write` gets whole lines.
absl::Status PipeExport(ServiceClient& client, const v1::ExportRequest& request,
                        absl::FunctionRef<absl::Status(std::string_view)> write, v1::ExportResult& result,
                        const TransferHooks& hooks);

// `path` is an export, or a CPersona database.
absl::Status SendImport(ServiceClient& client, v1::ImportRequest request, const std::filesystem::path& path,
                        v1::ImportResponse& result, const TransferHooks& hooks);

// Hands `send` the database at `path`, chunk by chunk. It returns false if the service has stopped listening;
// that is no failure here, because the stream's status says why.
absl::Status SendDatabase(const std::filesystem::path& path,
                          absl::FunctionRef<bool(const v1::FileChunk&)> send, const Progress& progress);

}  // namespace remora::client
