#include <atomic>
#include <future>
#include <utility>

#include "common/os/file.h"
#include "common/utf8.h"
#include "index-service/memory/cpersona/reader.h"
#include "index-service/memory/cpersona/takeover.h"
#include "index-service/memory/transfer/backup.h"
#include "index-service/memory/transfer/merge.h"
#include "index-service/rpc/guard/access_rules.h"
#include "index-service/rpc/messages/transfer_records.h"
#include "index-service/rpc/services/message_file.h"
#include "index-service/rpc/services/outbox.h"
#include "index-service/rpc/services/services.h"
#include "proto/schema.h"
#include "remora/v1/transfer.grpc.pb.h"

namespace remora::rpc {
namespace {

namespace fs = std::filesystem;
using grpc::ServerContext;
using memory::Call;
using memory::ImportReport;
using storage::StagedDatabase;
using ImportStream = grpc::ServerReaderWriter<v1::ImportResponse, v1::ImportPart>;

constexpr std::chrono::milliseconds kProgressInterval(100);

// Hands `take` the part that has been read, and the rest. Clients' streams are copied to disk first, so that
// the work itself never waits for one.
template <typename Part, typename Reader, typename Take>
absl::Status Receive(Part& part, Reader& reader, Take take) {
  do {
    RETURN_IF_ERROR(take(part));
    if (part.last()) return absl::OkStatus();
  } while (reader.Read(&part));
  return Cancelled("the file ended before its last part; nothing was changed");
}

template <typename Part, typename Reader>
absl::Status ReceiveDatabase(Part& part, Reader& reader, const StagedDatabase& staged) {
  return Receive(part, reader, [&](const Part& in) {
    if (!in.has_chunk()) return absl::OkStatus();
    const v1::FileChunk& chunk = in.chunk();
    if (!v1::FileChunk::Part_IsValid(chunk.part())) return InvalidArgument("a chunk is of no known file");
    return staged.Append({static_cast<DatabaseChunk::Part>(chunk.part()), chunk.first(), chunk.data()});
  });
}

// Giving records to a target agent must not be a way to read another agent's export.
absl::Status CheckReadable(const memory::TransferRecord& record, const access::Caller& caller) {
  const auto owner = []<typename Line>(const Line& line) -> std::string {
    if constexpr (requires { line.record.agent; }) {
      return line.record.agent;
    } else if constexpr (requires { line.agent; }) {
      return line.agent;
    } else {
      return "";
    }
  };
  const std::string agent = std::visit(owner, record);
  if (agent.empty() || caller.grants.On(agent) >= access::Level::kRead) return absl::OkStatus();
  return Denial("import_memories", caller, agent, access::Level::kRead,
                "the file holds records of an agent that this client may not read");
}

// One call of Import.
class ImportCall {
 public:
  ImportCall(memory::Core& core, const AdmittedCall& call, const v1::ImportRequest& request,
             const ServerContext& context, ImportStream& stream)
      : core_(core), call_(call), request_(request), context_(context), stream_(stream) {}

  absl::StatusOr<ImportReport> FromDatabase(v1::ImportPart& part, const fs::path& store) {
    const StagedDatabase staged(store);
    RETURN_IF_ERROR(ReceiveDatabase(part, stream_, staged));
    const auto note = [this](storage::Connection& connection) {
      return cpersona::NoteImported(connection, request_.database_stamp());
    };
    return Apply({.policy = memory::kFromDatabase, .before_commit = note}, [&](memory::RecordSink sink) {
      return cpersona::ReadDatabase(staged, sink, [this](double share) { progress_ = share; });
    });
  }

  absl::StatusOr<ImportReport> FromRecords(v1::ImportPart& part, const fs::path& store) {
    ASSIGN_OR_RETURN(MessageFile staged, MessageFile::Create(store.parent_path()));
    double total = 0;
    RETURN_IF_ERROR(Receive(part, stream_, [&](const v1::ImportPart& in) {
      total += in.records_size();
      return staged.Append(in);
    }));
    return Apply({}, [&](memory::RecordSink sink) { return Replay(staged, total, sink); });
  }

 private:
  absl::Status Replay(const MessageFile& staged, double total, memory::RecordSink sink) {
    double done = 0;
    v1::ImportPart part;
    return staged.Replay(part, [&] {
      for (const v1::Record& record : part.records()) {
        RETURN_IF_ERROR(sink(record.line(), ReadRecord(record)));
        progress_ = ++done / total;
      }
      return absl::OkStatus();
    });
  }

  // The import has a thread of its own, because a client that reads its progress slowly must not hold the
  // writer.
  absl::StatusOr<ImportReport> Apply(memory::ImportOptions options, memory::RecordSource source) {
    options.target_agent = request_.target_agent_id();
    options.dry_run = request_.dry_run();
    options.brings_guards = call_.by.host == "cli";
    std::atomic<bool> cancelled = false;
    auto result = std::async(std::launch::async, [&] {
      return memory::Import(core_, call_, options, [&](memory::RecordSink sink) {
        return source([&](int64_t place, memory::TransferRecord record) {
          RETURN_IF_ERROR(CheckReadable(record, call_.caller));
          return cancelled ? Cancelled("the import was cancelled; nothing was imported")
                           : sink(place, std::move(record));
        });
      });
    });
    while (result.wait_for(kProgressInterval) != std::future_status::ready) {
      cancelled = context_.IsCancelled();
      v1::ImportResponse update;
      update.set_progress(progress_);
      if (request_.report_progress()) stream_.Write(update);
    }
    return result.get();
  }

  memory::Core& core_;
  const AdmittedCall& call_;
  const v1::ImportRequest& request_;
  const ServerContext& context_;
  ImportStream& stream_;
  std::atomic<double> progress_ = 0;
};

template <typename Response>
void WriteAssociations(const storage::AssociationCounts& counts, Response& out) {
  if (counts.entities + counts.relations == 0) return;
  out.mutable_associations()->set_entities(counts.entities);
  out.mutable_associations()->set_mentions(counts.mentions);
  out.mutable_associations()->set_relations(counts.relations);
}

template <typename Totals>
void WriteTotals(const memory::RecordTotals& totals, Totals& out) {
  out.set_memories(totals.memories);
  out.set_episodes(totals.episodes);
  out.set_profiles(totals.profiles);
}

void Write(const ImportReport& report, v1::ImportResponse& out) {
  out.set_imported_memories(report.memories.imported);
  out.set_skipped_memories(report.memories.skipped);
  out.set_imported_episodes(report.episodes.imported);
  out.set_skipped_episodes(report.episodes.skipped);
  out.set_profile_updated(report.profiles.imported > 0);
  out.mutable_errors()->Assign(report.problems.begin(), report.problems.end());
  WriteAssociations(report.associations, out);
  if (report.folders > 0) {
    out.mutable_folders()->set_folders(report.folders);
    out.mutable_folders()->set_members(report.folder_members);
  }
  out.set_updated_memories(report.updated);
  out.set_kept_erased(report.kept_out);
  out.set_erased(report.erased);
  out.set_future_timestamps(report.memories.future);
  out.set_future_episode_timestamps(report.episodes.future);
}

void Write(const memory::MergeOptions& options, const memory::MergeReport& report, v1::MergeResponse& out) {
  out.set_dry_run(options.dry_run);
  out.set_source_agent_id(options.source);
  out.set_target_agent_id(options.target);
  out.set_strategy(options.strategy);
  out.set_mode(options.mode);
  out.set_merged_memories(report.copied.memories.imported);
  out.set_skipped_memories(report.copied.memories.skipped);
  out.set_merged_episodes(report.copied.episodes.imported);
  out.set_skipped_episodes(report.copied.episodes.skipped);
  out.set_profile_copied(report.copied.profiles.imported > 0);
  out.set_skipped_profile(report.copied.profiles.skipped > 0);
  WriteAssociations(report.copied.associations, out);
  if (!report.moved) return;
  v1::MergeResponse::Deleted& deleted = *out.mutable_source_deleted();
  deleted.set_ok(true);
  deleted.set_agent_id(options.source);
  deleted.set_deleted_memories(report.deleted.memories);
  deleted.set_deleted_profiles(report.deleted.profiles);
  deleted.set_deleted_episodes(report.deleted.episodes);
  deleted.set_deleted_pending_tasks(report.deleted.pending_tasks);
  WriteTotals(report.left, *out.mutable_left_at_source());
}

// `part` already holds the fields of the first message.
absl::Status SendFile(const fs::path& path, v1::BackupPart& part,
                      grpc::ServerWriter<v1::BackupPart>& writer) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, File::Mode::kRead));
  std::error_code error;
  part.set_size(static_cast<int64_t>(fs::file_size(path, error)));
  for (std::string buffer(proto::kBatchBytes, '\0');; part.Clear()) {
    ASSIGN_OR_RETURN(const size_t count, file.Read(buffer.data(), buffer.size()));
    if (count == 0) return absl::OkStatus();
    part.set_data(buffer.data(), count);
    if (!writer.Write(part)) return Cancelled("the client stopped reading the backup");
  }
}

class TransferService final : public GuardedService<v1::Transfer> {
 public:
  TransferService(Guard& guard, fs::path store) : GuardedService(guard), store_(std::move(store)) {}

  grpc::Status Export(ServerContext* context, const v1::ExportRequest* request,
                      grpc::ServerWriter<v1::RecordBatch>* writer) override {
    Outbox<v1::RecordBatch> outbox(*context, *writer, store_.parent_path());
    v1::RecordBatch batch;
    size_t bytes = 0;
    const auto add = [&](const memory::TransferRecord& record) {
      WriteRecord(record, *batch.add_records());
      bytes += batch.records().rbegin()->ByteSizeLong();
      if (bytes < proto::kBatchBytes) return absl::OkStatus();
      bytes = 0;
      return outbox.Add(std::exchange(batch, {}));
    };
    return Serve(__func__, context, request, &batch, [&](const Call& /*call*/, const auto& in) {
      RETURN_IF_ERROR(
          memory::Export(core(), {.agent = in.agent_id(), .with_vectors = in.include_embeddings()}, add));
      return outbox.Send(batch);
    });
  }

  grpc::Status Import(ServerContext* context, ImportStream* stream) override {
    v1::ImportPart part;
    v1::ImportResponse out;
    if (Knows(context)) stream->Read(&part);
    return Serve(__func__, context, &part.request(), &out,
                 [&](const AdmittedCall& call, const auto& in) -> absl::Status {
                   ImportCall import(core(), call, in, *context, *stream);
                   ASSIGN_OR_RETURN(const ImportReport report, in.has_database_stamp()
                                                                   ? import.FromDatabase(part, store_)
                                                                   : import.FromRecords(part, store_));
                   out.set_dry_run(in.dry_run());
                   Write(report, out);
                   stream->Write(out);
                   return absl::OkStatus();
                 });
  }

  grpc::Status Merge(ServerContext* context, const v1::MergeRequest* request,
                     v1::MergeResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      memory::MergeOptions options{
          .source = in.source_agent_id(), .target = in.target_agent_id(), .dry_run = in.dry_run()};
      if (in.has_strategy()) options.strategy = in.strategy();
      if (in.has_mode()) options.mode = in.mode();
      ASSIGN_OR_RETURN(const memory::MergeReport report, memory::Merge(core(), call, options));
      Write(options, report, *out);
      return absl::OkStatus();
    });
  }

  grpc::Status Backup(ServerContext* context, const v1::BackupRequest* request,
                      grpc::ServerWriter<v1::BackupPart>* writer) override {
    v1::BackupPart part;
    return Serve(__func__, context, request, &part,
                 [&](const Call& /*call*/, const auto& /*in*/) -> absl::Status {
                   const StagedDatabase staged(store_);
                   ASSIGN_OR_RETURN(const memory::RecordTotals totals, memory::BackUp(core(), staged));
                   WriteTotals(totals, *part.mutable_totals());
                   return SendFile(staged.path(), part, *writer);
                 });
  }

  grpc::Status Restore(ServerContext* context, grpc::ServerReader<v1::RestorePart>* reader,
                       v1::RestoreResponse* out) override {
    const v1::RestoreRequest request;
    return Serve(__func__, context, &request, out, [&](const Call& call, const auto& /*in*/) -> absl::Status {
      const StagedDatabase staged(store_);
      v1::RestorePart part;
      RETURN_IF_ERROR(ReceiveDatabase(part, *reader, staged));
      ASSIGN_OR_RETURN(const memory::RestoreReport report,
                       memory::Restore(core(), call, staged, part.with_erased()));
      out->set_kept_erased(report.kept_erased);
      WriteTotals(report.totals, *out->mutable_totals());
      out->set_previous(utf8::Repair(report.previous.native()));
      return absl::OkStatus();
    });
  }

 private:
  const fs::path store_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTransferService(Guard& guard, fs::path store) {
  return std::make_unique<TransferService>(guard, std::move(store));
}

}  // namespace remora::rpc
