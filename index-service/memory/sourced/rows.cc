#include "index-service/memory/sourced/rows.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "common/hash.h"
#include "common/store/sourced.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/source_and_metadata.h"

namespace remora::sourced {
namespace {

constexpr std::string_view kFormer = "was-";

nlohmann::json MetadataOf(const Reading& reading, const Passage& passage, const Traits& traits) {
  if (!passage.commit.empty()) return {{"commit", passage.commit}};
  const std::string labels =
      fmt::format("{}\n{}\n{}", traits.kind, traits.when, fmt::join(traits.files, "\n"));
  nlohmann::json metadata = {{"source", passage.file}, {"labels", HexHash(labels).substr(0, 8)}};
  if (!passage.heading.empty()) metadata["heading"] = passage.heading;
  if (!passage.loaded_by.empty())
    metadata["loaded_by"] = fmt::format("{}", fmt::join(passage.loaded_by, ","));
  if (reading.named_files.contains(passage.file)) metadata["named"] = "yes";
  return metadata;
}

}  // namespace

std::string PrefixOf(std::string_view kind, const Origin& origin) {
  return fmt::format("{}{}:", kind, HexHash(origin.name));
}

absl::StatusOr<storage::Memory> MemoryOf(const memory::Core& core, const memory::Call& call,
                                         const Reading& reading, const Passage& passage) {
  const bool is_commit = !passage.commit.empty();
  if (passage.commit.find_first_not_of("0123456789abcdef") != std::string::npos)
    return InvalidArgument("commit must be a hash, in lower case");
  if (is_commit != passage.file.empty()) return InvalidArgument("give either its file or its commit");
  ASSIGN_OR_RETURN(const std::optional<absl::Time> dated, memory::ReadTime("timestamp", passage.timestamp));
  const absl::Time time = std::min(dated.value_or(core.now()), core.now());
  const Origin& origin = reading.origin;
  storage::Memory made{
      {.agent = origin.agent, .project = origin.project, .created_at = FormatRowTime(time), .created = time}};
  const Settings& settings = core.settings();
  ASSIGN_OR_RETURN(made.content, memory::CleanBody("content", passage.content, settings.max_content_length));
  made.msg_id = PrefixOf(is_commit ? kCommitPrefix : kSectionPrefix, origin) + HexHash(made.content);
  made.timestamp = FormatTimestamp(time);
  made.traits = passage.traits;
  if (is_commit) made.traits.tags = {std::string(kCommitTag)};
  RETURN_IF_ERROR(memory::CleanTraits(made.traits));
  made.source = memory::MakeSource("System", "repository", is_commit ? "git log" : passage.file);
  made.metadata = MetadataOf(reading, passage, made.traits).dump();
  RETURN_IF_ERROR(
      memory::CheckLength("metadata", made.metadata, settings.max_metadata_length, "MAX_METADATA_LENGTH"));
  memory::DeriveAttribution(made);
  made.provenance = {.at = core.now(), .client = call.by.client, .host = std::string(kSourceWriter)};
  return made;
}

Place PlaceOf(const storage::Memory& section) {
  const std::vector<std::string> values =
      memory::ReadStringMembers(section.metadata, {"source", "heading", "named", "labels"}).values;
  return {.file = values[0], .heading = values[1], .is_named = !values[2].empty(), .labels = values[3]};
}

void MarkAsFormer(storage::Memory& section, const Origin& origin) {
  section.msg_id =
      fmt::format("{}{}{:x}", PrefixOf(kSectionPrefix, origin), kFormer, static_cast<uint64_t>(section.uid));
}

bool IsFormer(const storage::Memory& section) { return section.msg_id.find(kFormer) != std::string::npos; }

std::string MarkSubject(const Origin& origin, std::string_view file,
                        std::optional<std::string_view> heading) {
  return fmt::format("{}\n{}\n{}{}{}", origin.project, origin.name, file, heading ? "\n" : "",
                     heading.value_or(""));
}

}  // namespace remora::sourced
