#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include <cstdint>
#include <filesystem>
#include <utility>

#include "common/os/file.h"

namespace remora::rpc {

// A stream's messages in a nameless file, so that no transaction waits for a client. Not thread-safe.
class MessageFile {
 public:
  static absl::StatusOr<MessageFile> Create(const std::filesystem::path& folder);

  // After a failure, the earlier messages can still be replayed, but no more may be appended.
  absl::Status Append(const google::protobuf::Message& message);
  // Reads each one into `message` and calls `visit`, until that fails.
  absl::Status Replay(google::protobuf::Message& message, absl::FunctionRef<absl::Status()> visit) const;

 private:
  MessageFile(File file, std::filesystem::path folder) : file_(std::move(file)), folder_(std::move(folder)) {}

  File file_;
  std::filesystem::path folder_;
  int64_t count_ = 0;
};

}  // namespace remora::rpc
