#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>

#include "common/file.h"
#include "index-service/memory/export.h"
#include "index-service/memory/import.h"
#include "index-service/rpc/services.h"
#include "index-service/rpc/transfer_records.h"
#include "proto/schema.h"
#include "remora/v1/transfer.grpc.pb.h"

namespace remora::rpc {
namespace {

namespace pb = google::protobuf;
using grpc::ServerContext;
using memory::Call;

// Copies the client's stream to disk, so that the import itself never waits for a client.
absl::StatusOr<File> Stage(v1::ImportPart& part, grpc::ServerReader<v1::ImportPart>& reader,
                           const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(File staged, File::Scratch(folder));
  do {
    if (!pb::util::SerializeDelimitedToFileDescriptor(part, staged.descriptor())) {
      return SystemError("stage the import in", folder);
    }
    if (part.last()) return staged;
  } while (reader.Read(&part));
  return Cancelled("the import ended before its last part; nothing was imported");
}

absl::Status Replay(const File& staged, const ServerContext& context, memory::RecordSink sink) {
  RETURN_IF_ERROR(staged.Rewind());
  pb::io::FileInputStream input(staged.descriptor());
  for (v1::ImportPart part; !part.last();) {
    if (context.IsCancelled()) return Cancelled("the import was cancelled; nothing was imported");
    part.Clear();
    if (!pb::util::ParseDelimitedFromZeroCopyStream(&part, &input, nullptr))
      return DataLoss("cannot read a staged import");
    for (const v1::Record& record : part.records()) RETURN_IF_ERROR(sink(record.line(), ReadRecord(record)));
  }
  return absl::OkStatus();
}

void Write(const memory::ImportReport& report, v1::ImportResponse& out) {
  out.set_imported_memories(report.memories.imported);
  out.set_skipped_memories(report.memories.skipped);
  out.set_imported_episodes(report.episodes.imported);
  out.set_skipped_episodes(report.episodes.skipped);
  out.set_profile_updated(report.profile_updated);
  out.mutable_errors()->Assign(report.problems.begin(), report.problems.end());
}

class TransferService final : public GuardedService<v1::Transfer> {
 public:
  TransferService(Guard& guard, std::filesystem::path scratch_folder)
      : GuardedService(guard), scratch_folder_(std::move(scratch_folder)) {}

  grpc::Status Export(ServerContext* context, const v1::ExportRequest* request,
                      grpc::ServerWriter<v1::RecordBatch>* writer) override {
    v1::RecordBatch batch;
    size_t bytes = 0;
    const auto flush = [&] {
      const bool sent = writer->Write(batch);
      batch.Clear();
      bytes = 0;
      return sent ? absl::OkStatus() : Cancelled("the client stopped reading the export");
    };
    const auto add = [&](const memory::TransferRecord& record) {
      WriteRecord(record, *batch.add_records());
      bytes += batch.records().rbegin()->ByteSizeLong();
      return bytes < proto::kBatchBytes ? absl::OkStatus() : flush();
    };
    return Serve(__func__, context, request, &batch, [&](const Call& /*call*/, const auto& in) {
      RETURN_IF_ERROR(
          memory::Export(core(), {.agent = in.agent_id(), .with_vectors = in.include_embeddings()}, add));
      return flush();
    });
  }

  grpc::Status Import(ServerContext* context, grpc::ServerReader<v1::ImportPart>* reader,
                      v1::ImportResponse* out) override {
    v1::ImportPart part;
    reader->Read(&part);
    return Serve(
        __func__, context, &part.request(), out, [&](const Call& call, const auto& in) -> absl::Status {
          ASSIGN_OR_RETURN(const File staged, Stage(part, *reader, scratch_folder_));
          ASSIGN_OR_RETURN(
              const memory::ImportReport report,
              memory::Import(core(), call, {.target_agent = in.target_agent_id(), .dry_run = in.dry_run()},
                             [&](memory::RecordSink sink) { return Replay(staged, *context, sink); }));
          out->set_dry_run(in.dry_run());
          Write(report, *out);
          return absl::OkStatus();
        });
  }

 private:
  const std::filesystem::path scratch_folder_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTransferService(Guard& guard, std::filesystem::path scratch_folder) {
  return std::make_unique<TransferService>(guard, std::move(scratch_folder));
}

}  // namespace remora::rpc
