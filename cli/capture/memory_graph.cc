#include <fmt/format.h>

#include "cli/capture/notes.h"
#include "cli/transcripts/records.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::capture {
namespace {

void ReadEntity(Value entity, Notes& notes) {
  const std::string name(utf8::Trim(entity["name"].text()));
  const std::string type(utf8::Trim(entity["entityType"].text()));
  const size_t before = notes.notes.size();
  const auto add = [&](std::string_view observation) {
    // An observation, such as "Speaks Spanish", says nothing without its subject.
    notes.notes.push_back({.text = fmt::format("{}: {}", name, observation),
                           .entity = name,
                           .metadata = {{"entity_type", type}}});
  };
  for (const Value observation : entity["observations"].items()) {
    if (const std::string_view text = utf8::Trim(observation.text()); !text.empty()) add(text);
  }
  if (notes.notes.size() == before) add(type.empty() ? "entity" : type);
}

}  // namespace

absl::StatusOr<Notes> ReadMemoryGraph(const std::filesystem::path& file) {
  Notes notes{.source = "mcp-memory"};
  const Selection members = {"type", "name", "entityType", "observations", "from", "to", "relationType"};
  Flaws flaws(file);
  RETURN_IF_ERROR(ForEachRecord(
      file, Framing::kLines, members, notes.skips, flaws, [&](Value line, uint64_t /*position*/) {
        if (line["type"].text() == "entity" && !utf8::Trim(line["name"].text()).empty()) {
          ReadEntity(line, notes);
        } else if (line["type"].text() == "relation") {
          notes.relations.push_back({.subject = std::string(line["from"].text()),
                                     .predicate = std::string(line["relationType"].text()),
                                     .object = std::string(line["to"].text())});
        } else {
          ++notes.skips[Skip::kUnknown];
        }
        return absl::OkStatus();
      }));
  notes.problems = flaws.Problems();
  return notes;
}

}  // namespace remora::cli::capture
