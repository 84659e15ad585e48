#include "cli/capture/recognise.h"

#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

constexpr int kMostRecords = 200;

const Selection& Telltales() {
  // clang-format off
  static const Selection selection = {
      "_type", "type", "role", "sessionId", "leafUuid", "projectHash", "startTime", "record_type", "message",
      "messages", "payload", "data", "chat_messages", "mapping", "name", "relationType"};
  // clang-format on
  return selection;
}

Format OfDocument(Value first, const fs::path& path) {
  Format format{.framing = Framing::kDocument};
  if (first["chat_messages"].is_list()) {
    format.chat_service = &ClaudeAi();
  } else if (first["mapping"].is_object()) {
    format.chat_service = &ChatGpt();
  } else if (first["messages"].is_list() && GeminiCli().recognises(first) && path.extension() != ".jsonl") {
    format.host = &GeminiCli();
  }
  return format;
}

Format OfLine(Value line) {
  const std::string_view type = line["type"].text();
  if ((type == "entity" && line["name"].is_text()) || (type == "relation" && line["relationType"].is_text()))
    return {.is_graph = true};
  const auto host =
      std::ranges::find_if(AllHosts(), [line](const Host* one) { return one->recognises(line); });
  return {.host = host == AllHosts().end() ? nullptr : *host};
}

absl::StatusOr<Format> Probe(const fs::path& path, Framing framing) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path));
  Flaws flaws(path);
  Records records(*input, framing, Telltales(), flaws);
  Skips ignored;
  for (int count = 0; count < (framing == Framing::kLines ? kMostRecords : 1); ++count) {
    ASSIGN_OR_RETURN(const std::optional<Value> record, records.Next(ignored));
    if (!record || (*record)["_type"].exists()) break;
    const Format format = framing == Framing::kLines ? OfLine(*record) : OfDocument(*record, path);
    if (format.is_known()) return format;
  }
  return Format();
}

}  // namespace

absl::StatusOr<Format> Recognise(const fs::path& path) {
  absl::StatusOr<Format> document = Probe(path, Framing::kDocument);
  if (document.ok() && document->is_known()) return document;
  ASSIGN_OR_RETURN(const Format lines, Probe(path, Framing::kLines));
  if (!lines.is_known() && path.extension() == ".json") return document;
  return lines;
}

}  // namespace remora::cli::capture
