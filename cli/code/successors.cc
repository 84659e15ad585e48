#include "cli/code/successors.h"

#include <algorithm>
#include <map>

#include "common/utf8.h"

namespace remora::cli::code {
namespace {

constexpr size_t kMostSingleFiles = 16;

// The folder that stands in `move.to` where `fixed` stood in `move.from`. Empty if none does.
std::string NewPlace(const std::string& fixed, const Move& move) {
  const size_t at = ("/" + move.from).find("/" + fixed + "/");
  if (fixed.empty() || at == std::string::npos) return "";
  const std::string rest = move.from.substr(at + fixed.size());
  return move.to.ends_with(rest) ? move.to.substr(0, move.to.size() - rest.size()) : "";
}

// A bare name would mean that name in every folder.
std::string AsPattern(const std::string& path) {
  return path.find('/') == std::string::npos ? "/" + path : path;
}

}  // namespace

std::vector<const Move*> Departures(const FilePattern& pattern, bool names_any, std::span<const Move> moves,
                                    absl::Time since) {
  std::vector<const Move*> departures;
  for (const Move& move : moves) {
    if (pattern.Names(move.from) && !pattern.Names(move.to)) departures.push_back(&move);
  }
  if (departures.empty()) return departures;
  const std::string last = departures.back()->commit;
  std::erase_if(departures,
                [&](const Move* move) { return move->time < since && (names_any || move->commit != last); });
  return departures;
}

std::vector<Successor> SuccessorsOf(const FilePattern& pattern, std::span<const Move* const> departures,
                                    const TrackedFiles& tracked) {
  const size_t remaining = tracked.NamedBy(pattern).count;
  std::map<std::string, std::vector<const Move*>> by_place;
  for (const Move* move : departures) by_place[NewPlace(pattern.fixed(), *move)].push_back(move);
  by_place.erase("");
  std::vector<Successor> successors;
  std::vector<FilePattern> followed;
  for (const auto& [place, moves] : by_place) {
    const FilePattern there(place + pattern.wild(), "");
    // Files that were tipped into a much larger folder do not make all of that theirs.
    if (moves.size() <= remaining || moves.size() * 4 < departures.size() ||
        moves.size() * 3 < tracked.NamedBy(there).count)
      continue;
    successors.push_back({AsPattern(place + pattern.wild()), moves.front()});
    followed.push_back(there);
  }
  std::vector<Successor> files;
  for (const Move* move : departures) {
    if (!move->to.empty() && (remaining == 0 || move->from == pattern.fixed()) &&
        std::ranges::none_of(followed, [&](const FilePattern& there) { return there.Names(move->to); }))
      files.push_back({AsPattern(move->to), move});
  }
  if (files.size() <= kMostSingleFiles) successors.insert(successors.end(), files.begin(), files.end());
  std::erase_if(successors, [](const Successor& successor) { return !utf8::IsValid(successor.pattern); });
  return successors;
}

}  // namespace remora::cli::code
