#include "index-service/memory/distill/ledger.h"

#include <array>
#include <sstream>

#include "common/status.h"
#include "index-service/storage/tables/bookmark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::distill {
namespace {

std::string LessonsOfRun(int64_t run) { return fmt::format("distill run {}", run); }
std::string StretchesOf(std::string_view conversation) {
  return fmt::format("distill conversation {}", conversation);
}

}  // namespace

absl::StatusOr<bool> Ledger::Stands(int64_t run) {
  if (const auto known = stands_.find(run); known != stands_.end()) return known->second;
  ASSIGN_OR_RETURN(const auto lessons, storage::BookmarkTable(connection_).Find(agent_, LessonsOfRun(run)));
  bool stands = lessons.has_value();
  std::istringstream ids(lessons.value_or(""));
  for (int64_t id = 0; stands && ids >> id;) {
    ASSIGN_OR_RETURN(const auto lesson, storage::MemoryTable(connection_).Find(agent_, id));
    stands = !lesson || !WasUndone(*lesson);
  }
  return stands_[run] = stands;
}

absl::StatusOr<std::vector<Stretch>> Ledger::Read(const std::string& conversation) {
  ASSIGN_OR_RETURN(const auto state,
                   storage::BookmarkTable(connection_).Find(agent_, StretchesOf(conversation)));
  std::vector<Stretch> read;
  std::istringstream numbers(state.value_or(""));
  for (Stretch stretch; numbers >> stretch.first >> stretch.last >> stretch.run;) {
    ASSIGN_OR_RETURN(const bool stands, Stands(stretch.run));
    if (stands) read.push_back(stretch);
  }
  return read;
}

absl::Status Ledger::Add(const storage::LockedAgent& owner, const std::string& conversation,
                         const Stretch& stretch, std::span<const int64_t> lessons) {
  stands_.erase(stretch.run);
  RETURN_IF_ERROR(Append(owner, LessonsOfRun(stretch.run), lessons));
  return Append(owner, StretchesOf(conversation), std::array{stretch.first, stretch.last, stretch.run});
}

absl::Status Ledger::Append(const storage::LockedAgent& owner, const std::string& name,
                            std::span<const int64_t> numbers) {
  storage::BookmarkTable bookmarks(connection_);
  ASSIGN_OR_RETURN(const std::optional<std::string> earlier, bookmarks.Find(agent_, name));
  std::string state = earlier.value_or(" ");
  for (const int64_t number : numbers) state += fmt::format("{} ", number);
  return bookmarks.Put(owner, name, state);
}

}  // namespace remora::distill
