#include "cli/code/moves.h"

#include <absl/time/clock.h>

#include <algorithm>

#include "cli/transcripts/fields.h"
#include "common/status.h"

namespace remora::cli::code {
namespace {

// `call` lacks the options that choose the format. Newest first.
absl::StatusOr<std::vector<Move>> ReadMoves(const Git& git, GitCall call, const char* similarity) {
  call.arguments.insert(call.arguments.begin() + 1, {"-z", "--name-status", "--diff-filter=DR", similarity});
  std::vector<Move> moves;
  Move next{.time = absl::Now()};
  int paths_left = 0;
  RETURN_IF_ERROR(git.Stream(call, '\0', [&](std::string_view piece) {
    if (paths_left > 0) {
      (moves.back().from.empty() ? moves.back().from : moves.back().to) = piece;
      --paths_left;
      return true;
    }
    if (piece.starts_with('\n')) piece.remove_prefix(1);
    if (const size_t space = piece.find(' '); space != std::string_view::npos) {
      next.commit = piece.substr(0, space);
      next.time = absl::FromUnixSeconds(
          static_cast<int64_t>(capture::AsNumber(std::string(piece.substr(space + 1)))));
    } else if (!piece.empty()) {
      paths_left = piece.starts_with('R') ? 2 : 1;
      moves.push_back(next);
    }
    return true;
  }));
  return moves;
}

// A partial clone lacks the contents by which an edited file is known again.
absl::StatusOr<std::vector<Move>> ReadMovesOrExactOnes(const Git& git, const GitCall& call) {
  absl::StatusOr<std::vector<Move>> moves = ReadMoves(git, call, "-M");
  return moves.ok() ? moves : ReadMoves(git, call, "-M100%");
}

}  // namespace

absl::StatusOr<std::vector<Move>> MovesBetween(const Git& git, const std::string& base,
                                               const std::string& tip) {
  if (base == tip || tip.empty()) return std::vector<Move>();
  GitCall listing{
      .arguments = {"rev-list", "--ignore-missing", "--topo-order", "--no-merges", "--max-count=10000", tip}};
  if (!base.empty()) listing.arguments.push_back("^" + base);
  listing.arguments.emplace_back("--");
  ASSIGN_OR_RETURN(std::string commits, git.Read(listing));
  if (commits.empty()) return std::vector<Move>();
  ASSIGN_OR_RETURN(
      std::vector<Move> moves,
      ReadMovesOrExactOnes(git, {.arguments = {"log", "--format=%H %at", "--no-walk=unsorted", "--stdin"},
                                 .input = std::move(commits)}));
  std::ranges::reverse(moves);
  return moves;
}

absl::StatusOr<std::vector<Move>> StagedMoves(const Git& git) {
  return ReadMovesOrExactOnes(git, {.arguments = {"diff-index", "--cached", git.head(), "--"}});
}

absl::StatusOr<TrackedFiles> TrackedFiles::Read(const Git& git) {
  TrackedFiles tracked;
  RETURN_IF_ERROR(
      git.Stream({.arguments = {"ls-files", "-z", "--deduplicate"}}, '\0', [&](std::string_view file) {
        tracked.files_.emplace_back(file);
        return true;
      }));
  std::ranges::sort(tracked.files_);
  return tracked;
}

TrackedFiles::Named TrackedFiles::NamedBy(const FilePattern& pattern) const {
  const std::string& fixed = pattern.fixed();
  if (pattern.wild().empty() && std::ranges::binary_search(files_, fixed)) return {.count = 1, .file = fixed};
  // '0' follows '/'.
  std::span<const std::string> among(std::ranges::lower_bound(files_, fixed + '/'),
                                     std::ranges::lower_bound(files_, fixed + '0'));
  if (among.empty()) among = files_;
  Named named;
  for (const std::string& file : among) {
    if (!pattern.Names(file)) continue;
    const bool is_spelt_out = pattern.wild().empty() && file.ends_with("/" + fixed);
    named.file = ++named.count == 1 && is_spelt_out ? file : "";
  }
  return named;
}

}  // namespace remora::cli::code
