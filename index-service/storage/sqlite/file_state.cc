#include "index-service/storage/sqlite/file_state.h"

#include <algorithm>
#include <optional>

#include "common/os/process.h"

namespace remora::storage {
namespace {

// The row's value is "<previous>><next>". On its page, it directly follows the row's name.
constexpr std::string_view kStateRow = "file.state";
constexpr size_t kStateBytes = kUnnamedState.size();

// From SQLite's file format.
constexpr size_t kLargestPage = 65536;
constexpr size_t kWriteVersionAt = 18;
constexpr char kRollbackJournal = 1;
constexpr size_t kLogHeadBytes = 32;
constexpr size_t kLogPageSizeAt = 8;
constexpr size_t kLogSaltAt = 16;
constexpr size_t kFrameHeadBytes = 24;
constexpr size_t kFrameSaltAt = 8;
constexpr size_t kSaltBytes = 8;

struct StateStep {
  std::string previous;
  std::string next;
};

std::optional<StateStep> ParseStep(std::string_view text) {
  const auto is_state = [](std::string_view part) {
    return part.size() == kStateBytes && part.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  };
  if (text.size() <= kStateBytes || text[kStateBytes] != '>') return std::nullopt;
  const std::string_view previous = text.substr(0, kStateBytes);
  const std::string_view next = text.substr(kStateBytes + 1, kStateBytes);
  if (!is_state(previous) || !is_state(next)) return std::nullopt;
  return StateStep{std::string(previous), std::string(next)};
}

std::optional<StateStep> FindStep(std::string_view pages) {
  for (size_t at = pages.find(kStateRow); at != std::string_view::npos; at = pages.find(kStateRow, at + 1)) {
    if (std::optional<StateStep> step = ParseStep(pages.substr(at + kStateRow.size()))) return step;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> CommittedState(Connection& connection) {
  ASSIGN_OR_RETURN(const std::optional<std::string> value,
                   connection.First("SELECT value FROM store_info WHERE name = $1", {kStateRow},
                                    [](const Row& row) { return row.Text(0); }));
  const std::optional<StateStep> step = ParseStep(value.value_or(""));
  return step ? step->next : std::string(kUnnamedState);
}

absl::StatusOr<std::string> NameNextState(Connection& transaction, std::string_view previous) {
  std::string next = fmt::format("{:016x}", RandomBits());
  RETURN_IF_ERROR(transaction.Run(
      "INSERT INTO store_info (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
      {kStateRow, fmt::format("{}>{}", previous, next)}));
  return next;
}

// The row is in the first table, so the first read finds it unless the database has none.
absl::StatusOr<std::string> StateOfFile(const HeldFile& file) {
  for (int64_t offset = 0;; offset += kLargestPage) {
    ASSIGN_OR_RETURN(const std::string pages, file.ReadAt(offset, kLargestPage));
    if (offset == 0 && (pages.size() <= kWriteVersionAt || pages[kWriteVersionAt] == kRollbackJournal))
      return std::string(kLoglessState);
    if (pages.empty()) return std::string(kUnnamedState);
    if (const std::optional<StateStep> step = FindStep(pages)) return step->next;
  }
}

// Checksums are left to SQLite: a frame that it will discard adds only a state that no file has.
absl::StatusOr<LogContents> ReadLog(const std::filesystem::path& log) {
  LogContents contents;
  if (SizeOnDisk(log) == 0) return contents;
  ASSIGN_OR_RETURN(const HeldFile file, HeldFile::Open(log));
  ASSIGN_OR_RETURN(const std::string head, file.ReadAt(0, kLogHeadBytes));
  if (head.size() < kLogHeadBytes) return contents;
  size_t page_bytes = 0;
  for (const char byte : head.substr(kLogPageSizeAt, 4))
    page_bytes = page_bytes << 8U | static_cast<unsigned char>(byte);
  const size_t frame_bytes = kFrameHeadBytes + std::min(page_bytes, kLargestPage);
  for (contents.bytes = kLogHeadBytes;;
       contents.bytes += static_cast<int64_t>(frame_bytes), ++contents.pages) {
    ASSIGN_OR_RETURN(const std::string frame, file.ReadAt(contents.bytes, frame_bytes));
    if (frame.size() < frame_bytes ||
        frame.compare(kFrameSaltAt, kSaltBytes, head, kLogSaltAt, kSaltBytes) != 0)
      return contents;
    if (const std::optional<StateStep> step = FindStep(frame))
      contents.states.insert({step->previous, step->next});
  }
}

}  // namespace remora::storage
