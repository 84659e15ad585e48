#include "cli/setup/receipt.h"

#include <algorithm>
#include <array>

#include "cli/base/local_files.h"
#include "common/status.h"

namespace remora::cli::setup {
namespace {

constexpr int kVersion = 1;
// In the order of Entry::Form.
constexpr std::array<std::string_view, 7> kForms = {"server", "setting", "hooks", "block",
                                                    "file",   "program", "items"};

fs::path ReceiptPath(const fs::path& home) { return SetupFolder(home) / "receipt.json"; }

bool IsSound(const Entry& entry) {
  using enum Entry::Form;
  if (entry.form == kServer) return !entry.path.empty() && entry.value.is_object();
  if (entry.form == kSetting) return !entry.path.empty();
  if (entry.form == kItems) return !entry.path.empty() && entry.value.is_array();
  if (entry.form != kHooks) return entry.value.is_string();
  return std::ranges::all_of(entry.value.at("hooks"), [](const Json& items) {
    const Json& item = items.at(0);
    return (item.contains("hooks") ? item.at("hooks").at(0) : item).contains("command");
  });
}

// Throws Json::exception if something is missing or mistyped.
std::optional<Receipt> FromJson(const Json& saved) {
  if (saved.at("version") != kVersion) return std::nullopt;
  const auto text = [](const Json& object, const char* key) { return object.at(key).get<std::string>(); };
  Receipt receipt;
  for (const Json& entry : saved.at("entries")) {
    const auto* const form = std::ranges::find(kForms, text(entry, "form"));
    if (form == kForms.end()) return std::nullopt;
    receipt.entries.push_back({.editor = text(entry, "host"),
                               .folder = text(entry, "folder"),
                               .what = text(entry, "what"),
                               .form = static_cast<Entry::Form>(form - kForms.begin()),
                               .file = text(entry, "file"),
                               .path = entry.at("path").get<KeyPath>(),
                               .value = entry.at("value"),
                               .program = text(entry, "program")});
    if (!IsSound(receipt.entries.back())) return std::nullopt;
  }
  for (const Json& file : saved.at("files"))
    receipt.files.push_back({text(file, "file"), text(file, "digest"), text(file, "original")});
  for (const Json& folder : saved.at("folders")) receipt.folders.insert(folder.get<std::string>());
  return receipt;
}

}  // namespace

const Entry* Receipt::Find(const Entry& version) const {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return entry.IsVersionOf(version); });
  return found == entries.end() ? nullptr : &*found;
}

const Receipt::Written* Receipt::FindFile(const fs::path& file) const {
  const auto found =
      std::ranges::find(files, FinalTarget(file), [](const Written& w) { return FinalTarget(w.file); });
  return found == files.end() ? nullptr : &*found;
}

fs::path SetupFolder(const fs::path& home) { return home / "setup"; }

absl::StatusOr<Receipt> ReadReceipt(const fs::path& home) {
  const fs::path path = ReceiptPath(home);
  const absl::StatusOr<Contents> contents = ReadContents(path);
  RETURN_IF_ERROR(Annotate(contents.status(), path.string()));
  if (!contents->has_value()) return Receipt();
  absl::Status damaged = DataLoss(
      "{} is damaged, or from a newer Remora. Without it, `remora setup --undo` removes what it recognises",
      path.string());
  Json saved;
  if (!client::ParseJson(**contents, saved).ok()) return damaged;
  try {
    if (std::optional<Receipt> receipt = FromJson(saved)) return *std::move(receipt);
    return damaged;
  } catch (const Json::exception&) {
    return damaged;
  }
}

absl::Status WriteReceipt(const fs::path& home, const Receipt& receipt) {
  const std::string text = ToText(receipt);
  const absl::StatusOr<Contents> saved = ReadContents(ReceiptPath(home));
  return saved.ok() && *saved == text ? absl::OkStatus() : WritePrivateFile(ReceiptPath(home), text);
}

void RemoveReceipt(const fs::path& home) {
  std::error_code ignored;
  fs::remove(ReceiptPath(home), ignored);
}

std::string ToText(const Receipt& receipt) {
  Json saved = {{"version", kVersion},
                {"entries", Json::array()},
                {"files", Json::array()},
                {"folders", Json::array()}};
  for (const Entry& entry : receipt.entries) {
    saved["entries"].push_back({{"host", entry.editor},
                                {"folder", entry.folder.native()},
                                {"what", entry.what},
                                {"form", kForms.at(static_cast<size_t>(entry.form))},
                                {"file", entry.file.native()},
                                {"path", entry.path},
                                {"value", entry.value},
                                {"program", entry.program.native()}});
  }
  for (const Receipt::Written& file : receipt.files)
    saved["files"].push_back(
        {{"file", file.file.native()}, {"digest", file.digest}, {"original", file.original}});
  for (const fs::path& folder : receipt.folders) saved["folders"].push_back(folder.native());
  return saved.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace remora::cli::setup
