#include "index-service/rpc/services/message_file.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>

#include "common/status.h"

namespace remora::rpc {

namespace pb = google::protobuf;

absl::StatusOr<MessageFile> MessageFile::Create(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(File file, File::Scratch(folder));
  return MessageFile(std::move(file), folder);
}

absl::Status MessageFile::Append(const pb::Message& message) {
  pb::io::FileOutputStream output(file_.descriptor());
  if (!pb::util::SerializeDelimitedToZeroCopyStream(message, &output) || !output.Flush())
    return SystemError("stage the records in", folder_);
  ++count_;
  return absl::OkStatus();
}

absl::Status MessageFile::Replay(pb::Message& message, absl::FunctionRef<absl::Status()> visit) const {
  RETURN_IF_ERROR(file_.Rewind());
  pb::io::FileInputStream input(file_.descriptor());
  for (int64_t read = 0; read < count_; ++read) {
    message.Clear();
    if (!pb::util::ParseDelimitedFromZeroCopyStream(&message, &input, nullptr))
      return DataLoss("cannot read the staged records");
    RETURN_IF_ERROR(visit());
  }
  return absl::OkStatus();
}

}  // namespace remora::rpc
