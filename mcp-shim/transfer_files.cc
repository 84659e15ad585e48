#include "mcp-shim/transfer_files.h"

#include <algorithm>

#include "common/status.h"
#include "common/text_file.h"
#include "common/utf8.h"
#include "mcp-shim/record_lines.h"

namespace remora::shim {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxLineBytes = size_t{16} << 20U;

bool IsInside(const fs::path& path, const fs::path& folder) {
  const fs::path rest = path.lexically_relative(folder);
  return !rest.empty() && *rest.begin() != ".." && rest != ".";
}

absl::StatusOr<fs::path> ResolvePath(std::string_view field, const std::string& given,
                                     const fs::path& export_dir) {
  if (given.empty() || given.find('\0') != std::string::npos)
    return InvalidArgument("{} must name a file", field);
  const fs::path path = ExpandHome(given, CurrentEnvironment());
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return InvalidArgument("cannot resolve {} {}: {}", field, given, error.message());
  if (export_dir.empty()) {
    if (std::ranges::find(path, fs::path("..")) != path.end())
      return InvalidArgument("{} may not hold \"..\"", field);
    return resolved;
  }
  const fs::path folder = fs::weakly_canonical(export_dir, error);
  if (path.is_relative() && !IsInside(resolved, folder))
    resolved = fs::weakly_canonical(folder / path, error);
  if (!IsInside(resolved, folder))
    return InvalidArgument("{} must be inside the export folder, {}", field, folder.string());
  return resolved;
}

absl::StatusOr<LineReader> OpenLines(const fs::path& path) {
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    return InvalidArgument("{} is not a regular file", path.string());
  }
  ASSIGN_OR_RETURN(File file, File::Open(path, File::Mode::kRead));
  return LineReader(std::move(file), kMaxLineBytes);
}

absl::Status CheckReplaceable(const fs::path& path) {
  absl::StatusOr<LineReader> lines = OpenLines(path);
  if (!lines.ok()) return absl::IsNotFound(lines.status()) ? absl::OkStatus() : lines.status();
  const absl::StatusOr<std::optional<std::string>> first = lines->Next();
  if (first.ok() && (!first->has_value() || RecordFromLine(**first).value_or(v1::Record()).has_header())) {
    return absl::OkStatus();
  }
  return FailedPrecondition("{} exists and is not an export, so it was left alone; choose another path",
                            path.string());
}

absl::Status ReceiveRecords(Stream& stream, const AtomicFile& file, v1::ExportResult& result) {
  for (v1::RecordBatch batch; stream.Read(batch);) {
    std::string lines;
    for (const v1::Record& record : batch.records()) {
      lines.append(RecordToLine(record)).push_back('\n');
      if (!record.has_header()) continue;
      result.set_memories(record.header().memory_count());
      result.set_episodes(record.header().episode_count());
      result.set_profiles(record.header().profile_count());
    }
    RETURN_IF_ERROR(file.Write(lines));
  }
  return absl::OkStatus();
}

// Sends what is left of `lines`. If the service stops listening, the stream's status says why.
absl::Status SendRecords(LineReader& lines, v1::ImportPart part, Stream& stream) {
  bool any_record = false;
  bool any_text = false;
  for (size_t bytes = 0;;) {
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
    if ((bytes += line->size()) < proto::kBatchBytes) continue;
    if (!stream.Write(part)) return absl::OkStatus();
    part.Clear();
    bytes = 0;
  }
  if (any_text && !any_record)
    return InvalidArgument("no line is a record of an export: a JSON object with a _type");
  part.set_last(true);
  stream.Write(part);
  return absl::OkStatus();
}

}  // namespace

absl::Status ExportToFile(ServiceClient& client, const v1::ExportArguments& arguments,
                          v1::ExportResult& result, Cancellation* cancellation) {
  ASSIGN_OR_RETURN(const fs::path path,
                   ResolvePath("output_path", arguments.output_path(), client.settings().export_dir));
  RETURN_IF_ERROR(CheckReplaceable(path));
  RETURN_IF_ERROR(CreatePrivateFolders(path.parent_path()));
  v1::ExportRequest request;
  request.set_agent_id(arguments.agent_id());
  request.set_include_embeddings(arguments.include_embeddings());

  std::optional<AtomicFile> file;
  RETURN_IF_ERROR(client.Converse(proto::Method("Export"), cancellation, [&](Stream& stream) -> absl::Status {
    ASSIGN_OR_RETURN(AtomicFile draft, AtomicFile::Create(path));
    if (stream.Write(request)) stream.EndWrites();
    return ReceiveRecords(stream, file.emplace(std::move(draft)), result);
  }));
  result.set_ok(true);
  result.set_path(utf8::Repair(path.native()));
  return file->Commit();
}

absl::Status ImportFromFile(ServiceClient& client, const v1::ImportArguments& arguments,
                            v1::ImportResponse& result, Cancellation* cancellation) {
  const Settings& settings = client.settings();
  ASSIGN_OR_RETURN(const fs::path path,
                   ResolvePath("input_path", arguments.input_path(), settings.export_dir));
  std::error_code error;
  if (const uintmax_t size = fs::file_size(path, error);
      !error && std::cmp_greater(size, settings.max_import_bytes)) {
    return InvalidArgument("{} has {} bytes, and the limit is {}; raise REMORA_MAX_IMPORT_BYTES",
                           path.string(), size, settings.max_import_bytes);
  }
  v1::ImportPart first;
  first.mutable_request()->set_target_agent_id(arguments.target_agent_id());
  first.mutable_request()->set_dry_run(arguments.dry_run());
  return client.Converse(proto::Method("Import"), cancellation, [&](Stream& stream) -> absl::Status {
    ASSIGN_OR_RETURN(LineReader lines, OpenLines(path));
    RETURN_IF_ERROR(Annotate(SendRecords(lines, first, stream), path.string()));
    stream.EndWrites();
    stream.Read(result);
    return absl::OkStatus();
  });
}

}  // namespace remora::shim
