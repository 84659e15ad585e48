#include "index-service/resident/snapshots.h"

#include <spdlog/spdlog.h>

#include "common/hash.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "common/version.h"
#include "index-service/search/index/archive.h"
#include "index-service/storage/tables/agent_settings.h"
#include "index-service/text/terms.h"

namespace remora::memory {
namespace {

namespace fs = std::filesystem;
using storage::Connection;

constexpr std::string_view kSealSetting = "snapshot_seal";
constexpr std::string_view kExtension = ".snapshot";

// Raise it with any change to what an index holds of a record.
constexpr int kFormat = 3;

// The terms of a few words show whether an upgraded library now folds or stems differently.
const std::string& BuildFingerprint() {
  static const std::string maker = [] {
    std::string text = fmt::format("remora index {} {} {}", kFormat, Version(), sizeof(search::RowFacts));
    text::ForEachTerm(
        "Generously added, evenings' ﬁleNames: université, памяти, μνήμες, الذكريات, यादों, 記憶",
        [&](const text::Term& term) { text.append(" ").append(term.key); });
    return text;
  }();
  return maker;
}

// The database has the newest seal and the one before, whose snapshot serves until the next is whole.
constexpr size_t kSealLength = 16;

bool Holds(std::string_view seals, std::string_view seal) {
  return seal.size() == kSealLength && (seals.starts_with(seal) || seals.ends_with(seal));
}

// A snapshot whose header has been read.
struct Opened {
  std::shared_ptr<const MappedFile> file;
  search::ArchiveReader archive;
  std::string agent;
  IndexState state;
};

// nullopt unless it is this release's, sealed, and within the reach of the log.
absl::StatusOr<std::optional<Opened>> OpenIfCurrent(Connection& database, const fs::path& path) {
  const absl::StatusOr<std::shared_ptr<const MappedFile>> file = MappedFile::Open(path);
  if (!file.ok()) return std::nullopt;
  search::ArchiveReader archive((*file)->bytes(), *file);
  if (archive.Text() != BuildFingerprint()) return std::nullopt;
  const std::string agent(archive.Text());
  const std::string_view seal = archive.Text();
  const IndexState state{.epoch = archive.Number(), .revision = archive.Number(), .model = archive.Number()};
  ASSIGN_OR_RETURN(const auto expected, storage::AgentSettings(database).Find(agent, kSealSetting));
  ASSIGN_OR_RETURN(const storage::LogPosition position, storage::ChangeLog(database).Position(agent));
  if (!Holds(expected.value_or(""), seal) || !state.CanFollow(position, state.model) ||
      state.revision > position.revision)
    return std::nullopt;
  return Opened{*file, archive, agent, state};
}

}  // namespace

absl::StatusOr<std::optional<std::string>> RenewSeal(Connection& transaction, const std::string& agent) {
  // Under the lock, an erasure has either been committed, or will find this seal to break.
  ASSIGN_OR_RETURN(const bool present, storage::ChangeLog(transaction).Hold(agent));
  if (!present) return std::nullopt;
  std::string seal = fmt::format("{:016x}", RandomBits());
  storage::AgentSettings settings(transaction);
  ASSIGN_OR_RETURN(const std::optional<std::string> earlier, settings.Find(agent, kSealSetting));
  RETURN_IF_ERROR(settings.Put(agent, kSealSetting, seal + earlier.value_or("").substr(0, kSealLength)));
  return seal;
}

absl::Status BreakSeal(Connection& transaction, const std::string& agent) {
  return storage::AgentSettings(transaction).Delete(agent, kSealSetting);
}

fs::path Snapshots::PathOf(const std::string& agent) const {
  return folder_ / fmt::format("{}{}", HexHash(agent), kExtension);
}

absl::StatusOr<bool> Snapshots::Has(Connection& database, const std::string& agent) const {
  ASSIGN_OR_RETURN(const std::optional<Opened> opened, OpenIfCurrent(database, PathOf(agent)));
  return opened.has_value();
}

std::optional<Snapshots::Loaded> Snapshots::Load(Connection& database, const std::string& agent,
                                                 storage::ModelId model) const {
  std::optional<Opened> opened = OpenIfCurrent(database, PathOf(agent)).value_or(std::nullopt);
  if (!opened || opened->agent != agent || opened->state.model != model) return std::nullopt;
  opened->file->Populate();
  opened->archive.VerifyChecksum();
  if (std::optional<search::AgentIndex> index = search::AgentIndex::Read(opened->archive))
    return Loaded{*std::move(index), opened->state};
  spdlog::warn("{} is damaged, so the index is built from the store", PathOf(agent).string());
  return std::nullopt;
}

bool Snapshots::HasRoomFor(size_t bytes) const {
  std::error_code ignored;
  return fs::space(folder_.parent_path(), ignored).available / 2 > bytes;
}

absl::Status Snapshots::Save(const std::string& agent, const std::string& seal, const IndexState& state,
                             search::AgentIndex::Image image) const {
  RETURN_IF_ERROR(CreatePrivateFolders(folder_));
  ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(PathOf(agent)));
  const auto write = [&](std::string_view bytes) { return file.Write(bytes); };
  search::ArchiveWriter archive(write);
  for (const std::string& text : {BuildFingerprint(), agent, seal}) archive.Text(text);
  for (const int64_t number : {state.epoch, state.revision, state.model}) archive.Number(number);
  std::move(image).Write(archive);
  RETURN_IF_ERROR(archive.Finish());
  return file.Commit();
}

absl::Status Snapshots::Sweep(Connection& database) const {
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.extension() == kExtension) {
      ASSIGN_OR_RETURN(const std::optional<Opened> opened, OpenIfCurrent(database, path));
      if (opened) continue;
    } else if (!AtomicFile::IsDraft(path)) {
      continue;
    }
    if (fs::remove(path, error); error)
      return FailedPrecondition("cannot remove {}: {}", path.string(), error.message());
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
