#include "index-service/access/alias_ledger.h"

#include "common/os/shared_file.h"
#include "common/os/text_file.h"
#include "common/status.h"
#include "index-service/access/json_fields.h"

namespace remora::access {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kAliasPrefix = "u-";

bool IsLedger(const Json& file) {
  const auto is_alias = [](const Json& alias) {
    return alias.is_string() && !alias.get_ref<const std::string&>().empty() && alias != kEveryAgent;
  };
  const auto is_issuer = [&](const Json& issuer) {
    return issuer.is_object() && std::ranges::all_of(issuer, is_alias);
  };
  const Json& aliases = Field(file, "aliases");
  return Field(file, "version") == 1 && aliases.is_object() && std::ranges::all_of(aliases, is_issuer);
}

}  // namespace

absl::Status AliasLedger::Refresh() {
  const std::string version = FileVersion(path_);
  if (version == version_) return absl::OkStatus();
  if (version.empty()) {
    aliases_.clear();
  } else {
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path_));
    const Json file = ParseShallow(text);
    if (!IsLedger(file)) {
      return FailedPrecondition(
          R"({} is not like {{"version": 1, "aliases": {{ISSUER: {{SUBJECT: AGENT}}}}}})", path_.string());
    }
    aliases_ = file["aliases"].get<Aliases>();
  }
  version_ = version;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::string>> AliasLedger::Find(const Subject& subject) {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(Refresh());
  const auto issuer = aliases_.find(subject.issuer);
  if (issuer == aliases_.end()) return std::nullopt;
  const auto found = issuer->second.find(subject.id);
  return found == issuer->second.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<AliasLedger::Alias> AliasLedger::FindOrIssue(const Subject& subject) {
  ASSIGN_OR_RETURN(const std::optional<std::string> known, Find(subject));
  if (known) return Alias{*known};
  ASSIGN_OR_RETURN(const File turn, AwaitTurnToEdit(path_));
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(Refresh());
  Aliases aliases = aliases_;
  const auto [entry, is_new] = aliases[subject.issuer].try_emplace(
      subject.id, fmt::format("{}{:012x}", kAliasPrefix, RandomBits() >> 16U));
  if (!is_new) return Alias{entry->second};
  ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(path_));
  RETURN_IF_ERROR(file.Write(Json{{"version", 1}, {"aliases", aliases}}.dump(2) + "\n"));
  RETURN_IF_ERROR(file.Commit());
  return Alias{entry->second, true};
}

absl::StatusOr<bool> AliasLedger::IsReserved(std::string_view agent) {
  if (!agent.starts_with(kAliasPrefix)) return agent == kOwnAgent;
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(Refresh());
  return std::ranges::none_of(aliases_, [&](const auto& issuer) {
    return std::ranges::any_of(issuer.second, [&](const auto& entry) { return entry.second == agent; });
  });
}

}  // namespace remora::access
