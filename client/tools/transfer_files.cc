#include "client/tools/transfer_files.h"

#include <utility>

#include "client/tools/record_lines.h"
#include "common/os/file.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "common/store/sqlite_files.h"
#include "common/utf8.h"

namespace remora::client {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxLineBytes = size_t{16} << 20U;

absl::StatusOr<LineReader> OpenLines(const fs::path& path) {
  ASSIGN_OR_RETURN(File file, OpenRegularFile(path));
  return LineReader(std::move(file), kMaxLineBytes);
}

void Report(const Progress& progress, std::string_view stage, int64_t done, int64_t total) {
  if (progress) progress(stage, done < total ? static_cast<double>(done) / static_cast<double>(total) : 1);
}

int64_t RecordsAfter(const v1::HeaderRecord& header) {
  return header.memory_count() + header.episode_count() + header.profile_count() + header.entity_count() +
         header.mention_count() + header.relation_count();
}

// What an export would replace.
struct EarlierExport {
  std::string agent;
  bool has_records = false;
};

absl::StatusOr<EarlierExport> ReadEarlierExport(const fs::path& path) {
  absl::StatusOr<LineReader> lines = OpenLines(path);
  if (absl::IsNotFound(lines.status())) return EarlierExport();
  RETURN_IF_ERROR(lines.status());
  const absl::StatusOr<std::optional<std::string>> first = lines->Next();
  if (first.ok() && !first->has_value()) return EarlierExport();
  const v1::Record record = RecordFromLine(first.value_or(std::nullopt).value_or("")).value_or(v1::Record());
  if (!record.has_header()) {
    return FailedPrecondition("{} exists and is not an export, so it was left alone; choose another path",
                              path.string());
  }
  const absl::StatusOr<std::optional<std::string>> second = lines->Next();
  return EarlierExport{record.header().agent_id(), !second.ok() || second->has_value()};
}

absl::Status CheckSupersedes(const v1::HeaderRecord& header, const EarlierExport& earlier,
                             const fs::path& path) {
  if (!earlier.has_records) return absl::OkStatus();
  if (!header.agent_id().empty() && header.agent_id() != earlier.agent) {
    return FailedPrecondition("{} is the export of {}, so it was left alone; choose another path",
                              path.string(), earlier.agent.empty() ? "all agents" : "another agent");
  }
  if (RecordsAfter(header) > 0) return absl::OkStatus();
  return FailedPrecondition(
      "there is nothing to export, and {} holds records, so it was left alone; check the agent",
      path.string());
}

void Summarise(const v1::HeaderRecord& header, v1::ExportResult& result) {
  result.set_ok(true);
  result.set_memories(header.memory_count());
  result.set_episodes(header.episode_count());
  result.set_profiles(header.profile_count());
  if (!header.has_entity_count()) return;
  result.mutable_associations()->set_entities(header.entity_count());
  result.mutable_associations()->set_mentions(header.mention_count());
  result.mutable_associations()->set_relations(header.relation_count());
}

// `begin` sees the header before anything is written; again, if the export has to start again.
absl::Status ReceiveExport(ServiceClient& client, const v1::ExportRequest& request,
                           const TransferHooks& hooks,
                           absl::FunctionRef<absl::Status(const v1::HeaderRecord&)> begin,
                           absl::FunctionRef<absl::Status(std::string_view)> write) {
  return client.Converse(
      proto::Method("Export"), hooks.cancellation,
      [&](Stream& stream) -> absl::Status {
        if (stream.Write(request)) stream.EndWrites();
        int64_t done = 0;
        int64_t total = 0;
        for (v1::RecordBatch batch; stream.Read(batch);) {
          std::string lines;
          for (const v1::Record& record : batch.records()) {
            if (record.has_header()) {
              RETURN_IF_ERROR(begin(record.header()));
              total = RecordsAfter(record.header());
            }
            lines.append(RecordToLine(record)).push_back('\n');
            ++done;
          }
          RETURN_IF_ERROR(write(lines));
          Report(hooks.progress, "Exporting", done, total);
        }
        return absl::OkStatus();
      },
      request.agent_id());
}

// Sends every line after `part`. If the service stops listening, the stream's status says why.
absl::Status SendRecords(LineReader& lines, int64_t size, v1::ImportPart part, Stream& stream,
                         const Progress& progress) {
  bool any_record = false;
  bool any_text = false;
  for (int64_t bytes = 0, sent = 0;;) {
    ASSIGN_OR_RETURN(const std::optional<std::string> line, lines.Next());
    if (!line) break;
    if (!utf8::IsValid(*line))
      return InvalidArgument("line {} is not UTF-8; save the file as UTF-8", lines.line_number());
    any_text = any_text || !utf8::Trim(*line).empty();
    std::optional<v1::Record> record = RecordFromLine(*line);
    if (!record) continue;
    any_record = any_record || !record->has_unreadable();
    record->set_line(lines.line_number());
    *part.add_records() = *std::move(record);
    bytes += std::ssize(*line);
    if (std::cmp_less(bytes, proto::kBatchBytes)) continue;
    if (!stream.Write(part)) return absl::OkStatus();
    part.Clear();
    Report(progress, "Reading", sent += std::exchange(bytes, 0), size);
  }
  if (!any_text) return InvalidArgument("the file is empty; an export has at least a header line");
  if (!any_record) return InvalidArgument("no line is a record of an export: a JSON object with a _type");
  part.set_last(true);
  stream.Write(part);
  return absl::OkStatus();
}

absl::Status SendFile(const v1::ImportRequest& request, const fs::path& path, Stream& stream,
                      const Progress& progress) {
  v1::ImportPart part;
  *part.mutable_request() = request;
  if (!request.has_database_stamp()) {
    ASSIGN_OR_RETURN(LineReader lines, OpenLines(path));
    return Annotate(SendRecords(lines, SizeOnDisk(path), part, stream, progress), path.string());
  }
  const auto send = [&](const v1::FileChunk& chunk) {
    *part.mutable_chunk() = chunk;
    return stream.Write(std::exchange(part, {}));
  };
  RETURN_IF_ERROR(SendDatabase(path, send, progress));
  part.set_last(true);
  stream.Write(part);
  return absl::OkStatus();
}

}  // namespace

absl::Status SendDatabase(const fs::path& path, absl::FunctionRef<bool(const v1::FileChunk&)> send,
                          const Progress& progress) {
  const int64_t size = SizeOnDisk(path) + SizeOnDisk(PartPath(path, DatabaseChunk::Part::kLog));
  int64_t sent = 0;
  const absl::Status status = CopyDatabase(path, [&](const DatabaseChunk& chunk) {
    v1::FileChunk message;
    message.set_part(static_cast<v1::FileChunk::Part>(chunk.part));
    message.set_first(chunk.first);
    message.set_data(chunk.data.data(), chunk.data.size());
    Report(progress, "Reading", sent += std::ssize(chunk.data), size);
    return send(message) ? absl::OkStatus() : Cancelled("the service stopped listening");
  });
  return absl::IsCancelled(status) ? absl::OkStatus() : status;
}

absl::Status WriteExport(ServiceClient& client, const v1::ExportRequest& request, const fs::path& path,
                         v1::ExportResult& result, const TransferHooks& hooks) {
  ASSIGN_OR_RETURN(const EarlierExport earlier, ReadEarlierExport(path));
  std::unique_ptr<AtomicFile> file;
  const auto begin = [&](const v1::HeaderRecord& header) -> absl::Status {
    RETURN_IF_ERROR(CheckSupersedes(header, earlier, path));
    RETURN_IF_ERROR(CreatePrivateFolders(path.parent_path()));
    ASSIGN_OR_RETURN(AtomicFile draft, AtomicFile::Create(path));
    file = std::make_unique<AtomicFile>(std::move(draft));
    Summarise(header, result);
    return absl::OkStatus();
  };
  const absl::Status headless = Internal("the service sent an export without a header");
  RETURN_IF_ERROR(ReceiveExport(client, request, hooks, begin, [&](std::string_view lines) {
    return file ? file->Write(lines) : headless;
  }));
  result.set_path(utf8::Repair(path.native()));
  return file ? file->Commit() : headless;
}

absl::Status PipeExport(ServiceClient& client, const v1::ExportRequest& request,
                        absl::FunctionRef<absl::Status(std::string_view)> write, v1::ExportResult& result,
                        const TransferHooks& hooks) {
  bool begun = false;
  const auto begin = [&](const v1::HeaderRecord& header) {
    if (std::exchange(begun, true))
      return FailedPrecondition("the service went away, and the export is incomplete");
    Summarise(header, result);
    return absl::OkStatus();
  };
  return ReceiveExport(client, request, hooks, begin, write);
}

absl::Status SendImport(ServiceClient& client, v1::ImportRequest request, const fs::path& path,
                        v1::ImportResponse& result, const TransferHooks& hooks) {
  switch (ClassifyDatabase(path)) {
    case DatabaseKind::kStore:
    case DatabaseKind::kBackup:
      return InvalidArgument("{} is a store or a backup of Remora's; `remora restore` takes those",
                             path.string());
    case DatabaseKind::kOther:
      return InvalidArgument("{} is a database, but not CPersona's", path.string());
    case DatabaseKind::kCPersona:
      request.set_database_stamp(DatabaseStamp(path));
      break;
    case DatabaseKind::kNone:
      break;
  }
  request.set_report_progress(hooks.progress != nullptr);
  return client.Converse(
      proto::Method("Import"), hooks.cancellation,
      [&](Stream& stream) -> absl::Status {
        RETURN_IF_ERROR(SendFile(request, path, stream, hooks.progress));
        stream.EndWrites();
        while (stream.Read(result) && result.has_progress()) {
          if (hooks.progress) hooks.progress(request.dry_run() ? "Checking" : "Importing", result.progress());
        }
        return absl::OkStatus();
      },
      request.target_agent_id());
}

}  // namespace remora::client
