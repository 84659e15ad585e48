// What lies around the store: its files' modes, and the operating context.
#include "common/settings/operating_context.h"
#include "common/utf8.h"
#include "index-service/memory/health/checks.h"

namespace remora::health {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSummaryBudget = 3000;
constexpr fs::perms kNotTheOwner = fs::perms::group_all | fs::perms::others_all;

// File paths are not shown to a caller that asks about one agent.
void AddPath(const Inspection& inspection, const fs::path& path, Facts& facts) {
  if (!inspection.agent()) facts.Add("path", path.native());
}

std::optional<Facts> Exposure(const Inspection& inspection, const fs::path& path, std::string_view holds) {
  std::error_code error;
  const fs::perms mode = fs::status(path, error).permissions();
  if (error || (mode & kNotTheOwner) == fs::perms::none) return std::nullopt;
  Facts facts = {
      {"mode", fmt::format("{:04o}", static_cast<unsigned>(mode))},
      {"holds", holds},
      {"writable_by_others", (mode & (fs::perms::group_write | fs::perms::others_write)) != fs::perms::none}};
  AddPath(inspection, path, facts);
  return facts;
}

absl::Status MakePrivate(const fs::path& path) {
  std::error_code error;
  fs::permissions(path, kNotTheOwner, fs::perm_options::remove, error);
  return error ? FailedPrecondition("cannot change the mode of {}: {}", path.string(), error.message())
               : absl::OkStatus();
}

absl::Status FilePermissions(Inspection& inspection, Issues& issues) {
  constexpr std::array kFiles = {std::pair("", "the store"), std::pair("-wal", "the latest writes"),
                                 std::pair("-shm", "the index of the latest writes")};
  for (const auto& [suffix, holds] : kFiles) {
    const fs::path path = inspection.store().native() + suffix;
    if (std::optional<Facts> facts = Exposure(inspection, path, holds)) {
      ReportShared(
          inspection, {.type = "file_reachable_by_other_accounts", .facts = *std::move(facts)},
          [&] { return MakePrivate(path); }, issues);
    }
  }
  if (std::optional<Facts> facts =
          Exposure(inspection, inspection.store().parent_path(), "the store's files")) {
    issues.push_back(
        {.type = "directory_reachable_by_other_accounts",
         .facts = *std::move(facts),
         .repairable = 0,
         .hint = "The folder may serve others too, so no repair touches it. If not, chmod it to 700."});
  }
  return absl::OkStatus();
}

absl::Status ContextParses(Inspection& inspection, Issues& issues) {
  const absl::Status status = ReadOperatingContext(inspection.settings()).status();
  if (status.ok()) return absl::OkStatus();
  issues.push_back({.type = "operating_context_parse_error",
                    .facts = {{"path", inspection.settings().operating_context_path.native()},
                              {"detail", Message(status)}},
                    .hint = "Until the file is corrected, there is no operating context."});
  return absl::OkStatus();
}

absl::Status ContextSize(Inspection& inspection, Issues& issues) {
  const auto context = ReadOperatingContext(inspection.settings());
  const size_t length = context.ok() && *context ? utf8::Length((*context)->summary) : 0;
  if (length <= kSummaryBudget) return absl::OkStatus();
  issues.push_back({.type = "operating_context_summary_oversized",
                    .facts = {{"path", inspection.settings().operating_context_path.native()},
                              {"summary_len", length},
                              {"budget", kSummaryBudget}},
                    .hint = "Every session reads the summary. Move the detail into doctrine sections."});
  return absl::OkStatus();
}

}  // namespace

std::span<const Check> SetupChecks() {
  static constexpr std::array kChecks = {
      Check{"file_permissions", Severity::kWarn, FilePermissions},
      Check{"operating_context_parse", Severity::kWarn, ContextParses},
      Check{"operating_context_size", Severity::kInfo, ContextSize},
      Check{"folder_unfiled"},
      Check{"folder_integrity"},
  };
  return kChecks;
}

}  // namespace remora::health
