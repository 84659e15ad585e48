#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "common/status.h"
#include "index-service/rpc/services/message_file.h"

namespace remora::rpc {

// Batches that are read from a snapshot, on their way to a client. They wait in a file in `folder` until the
// snapshot has ended, because a client that stopped reading would keep it open: that holds a connection, and
// keeps erased text in the log. Without room there they go straight out, so a full disk prevents no export.
template <typename Batch>
class Outbox {
 public:
  Outbox(const grpc::ServerContext& context, grpc::ServerWriter<Batch>& writer, std::filesystem::path folder)
      : context_(context), writer_(writer), folder_(std::move(folder)) {}

  // Both give Cancelled once the client has gone.
  absl::Status Add(const Batch& batch) {
    if (context_.IsCancelled()) return Gone();
    staging_ = staging_ && HasRoom() && Stage(batch).ok();
    return staging_ ? absl::OkStatus() : Send(batch);
  }
  // Sends what has been added, and then `batch`.
  absl::Status Send(const Batch& batch) {
    if (const std::optional<MessageFile> staged = std::exchange(staged_, std::nullopt)) {
      Batch earlier;
      RETURN_IF_ERROR(staged->Replay(earlier, [&] { return Write(earlier); }));
    }
    return Write(batch);
  }

 private:
  static constexpr uintmax_t kBytesLeftToTheStore = uintmax_t{256} << 20U;

  static absl::Status Gone() { return Cancelled("the client stopped reading"); }

  bool HasRoom() const {
    std::error_code error;
    const uintmax_t available = std::filesystem::space(folder_, error).available;
    return !error && available > kBytesLeftToTheStore;
  }

  absl::Status Stage(const Batch& batch) {
    if (!staged_) {
      ASSIGN_OR_RETURN(staged_, MessageFile::Create(folder_));
    }
    return staged_->Append(batch);
  }

  absl::Status Write(const Batch& batch) { return writer_.Write(batch) ? absl::OkStatus() : Gone(); }

  const grpc::ServerContext& context_;
  grpc::ServerWriter<Batch>& writer_;
  const std::filesystem::path folder_;
  std::optional<MessageFile> staged_;
  bool staging_ = true;
};

}  // namespace remora::rpc
