#include "cli/code/inspection.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "cli/code/successors.h"
#include "client/project/repository.h"
#include "common/hash.h"
#include "common/status.h"

namespace remora::cli::code {
namespace {

constexpr const char* kSeenCommit = "commit";

std::string NoteKey(const TiedMemory& memory, std::string_view name) {
  return HexHash(fmt::format("{} {} {}", memory.id, absl::ToUnixMicros(memory.since), name));
}

// Git counts whole seconds.
absl::Time SecondOf(absl::Time time) { return absl::FromUnixSeconds(absl::ToUnixSeconds(time)); }

std::vector<Move> Joined(std::vector<Move> first, std::span<const Move> second, std::span<const Move> third) {
  first.insert(first.end(), second.begin(), second.end());
  first.insert(first.end(), third.begin(), third.end());
  return first;
}

// A checkout of another branch takes back the renames of the one that it leaves.
std::vector<Move> TakenBack(std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& move) { return move.to.empty(); });
  std::ranges::reverse(moves);
  for (Move& move : moves) {
    std::swap(move.from, move.to);
    move.time = absl::InfinitePast();
  }
  return moves;
}

}  // namespace

struct Inspection::Tally {
  std::vector<std::string> new_files;
  bool intact = false;  // Each: at least one of the names is.
  bool rewritten = false;
  bool deleted = false;
};

absl::StatusOr<Inspection> Inspection::Begin(const Git& git, capture::Fields earlier) {
  const std::string seen = earlier[kSeenCommit];
  Inspection inspection(git, std::move(earlier));
  inspection.notes_[kSeenCommit] = git.head();
  if (const Site site = SiteOf(git.root()); site.place != site.root && site.place != site.git_folder)
    inspection.main_worktree_ = site.place;
  ASSIGN_OR_RETURN(inspection.tracked_, TrackedFiles::Read(git));
  ASSIGN_OR_RETURN(inspection.staged_, StagedMoves(git));
  if (seen.empty() || !std::ranges::all_of(seen, absl::ascii_isxdigit)) return inspection;
  // The commit may have been pruned, or be of a history that is only partly here.
  inspection.undone_ = TakenBack(MovesBetween(git, git.head(), seen).value_or(std::vector<Move>()));
  if (const absl::StatusOr<std::vector<Move>> made = MovesBetween(git, seen, git.head()); made.ok())
    inspection.recent_ = Joined(inspection.undone_, *made, inspection.staged_);
  return inspection;
}

absl::StatusOr<std::span<const Move>> Inspection::History() {
  if (!history_) {
    ASSIGN_OR_RETURN(const std::vector<Move> all, MovesBetween(git_, "", git_.head()));
    history_ = Joined(undone_, all, staged_);
  }
  return std::span<const Move>(*history_);
}

absl::StatusOr<Finding> Inspection::Inspect(const TiedMemory& memory) {
  const auto is_noted = [&](const std::string& name) { return earlier_.contains(NoteKey(memory, name)); };
  // A name that is new to a known memory was added just now.
  const bool is_about_now = memory.is_fresh || std::ranges::any_of(memory.files, is_noted);
  Tally tally;
  for (const std::string& name : memory.files) {
    const FilePattern pattern(name, git_.root().native());
    const auto noted = earlier_.find(NoteKey(memory, name));
    const bool is_new = noted == earlier_.end() || noted->second.empty();
    Known known;
    if (!is_new) known = {static_cast<Fate>(noted->second.front()), Sketch::Decode(noted->second.substr(1))};
    // A folder may have been emptied bit by bit, over several looks.
    const bool looks_back =
        !recent_ || ((is_new || known.fate == Fate::kSeveral) && tracked_.NamedBy(pattern).count == 0);
    std::span<const Move> moves;
    if (looks_back) {
      ASSIGN_OR_RETURN(moves, History());
    } else {
      moves = *recent_;
    }
    if (is_new && !is_about_now) known = AsItWas(memory, pattern, moves);
    Follow(memory, name, std::move(known), moves, tally);
  }
  Finding finding{.new_files = {tally.new_files.rbegin(), tally.new_files.rend()}};
  if (tally.deleted) finding.drift = Drift::kGone;
  if (tally.rewritten) finding.drift = Drift::kRewritten;
  if (tally.intact) finding.drift = Drift::kNone;
  return finding;
}

// The disk knows of changes that were not committed yet, so it is asked before git.
Inspection::Known Inspection::AsItWas(const TiedMemory& memory, const FilePattern& pattern,
                                      std::span<const Move> moves) {
  const TrackedFiles::Named named = tracked_.NamedBy(pattern);
  const std::vector<const Move*> departures =
      Departures(pattern, named.count > 0, moves, SecondOf(memory.since));
  const std::string file = named.count > 0 || departures.empty() ? named.file : departures.back()->from;
  if (file.empty() || past_.IsUntouchedSince(file, memory.since)) return {};
  std::optional<std::string> text = past_.TextAt(file, memory.since);
  if (!text && named.count == 0 && departures.back()->time < SecondOf(memory.since)) return {};
  if (!text) text = past_.FirstText(file);
  const bool is_one_file = pattern.wild().empty() && file.ends_with(pattern.fixed());
  return {.fate = Fate::kAbsent, .sketch = Sketch::OfText(is_one_file ? text.value_or("") : "")};
}

void Inspection::Follow(const TiedMemory& memory, const std::string& name, Known known,
                        std::span<const Move> moves, Tally& tally) {
  const FilePattern pattern(name, git_.root().native());
  const TrackedFiles::Named named = tracked_.NamedBy(pattern);
  const std::vector<const Move*> departures =
      Departures(pattern, named.count > 0, moves, SecondOf(memory.since));
  const std::vector<Successor> successors =
      departures.empty() ? std::vector<Successor>() : SuccessorsOf(pattern, departures, tracked_);
  for (const Successor& successor : successors) {
    const auto names_it = [&](const std::string& other) {
      const FilePattern had(other, git_.root().native());
      const FilePattern found(successor.pattern, "");
      return had.fixed() == found.fixed() && had.wild() == found.wild();
    };
    if (std::ranges::any_of(memory.files, names_it) || std::ranges::any_of(tally.new_files, names_it))
      continue;
    tally.new_files.push_back(successor.pattern);
    const auto later = static_cast<size_t>(successor.move - moves.data()) + 1;
    Follow(memory, successor.pattern, known, moves.subspan(later), tally);
  }

  if (named.count > 0) {
    known.fate = named.file.empty() ? Fate::kSeveral : Fate::kFile;
    if (known.sketch.empty() && !named.file.empty()) known.sketch = Sketch::OfFile(git_.root() / named.file);
  } else if (known.fate != Fate::kUnseen && !departures.empty()) {
    known.fate = successors.empty() ? Fate::kDeleted : Fate::kAbsent;
  } else if (known.fate == Fate::kFile || known.fate == Fate::kSeveral) {
    known.fate = Fate::kAbsent;
  }
  notes_[NoteKey(memory, name)] = static_cast<char>(known.fate) + known.sketch.Encode();
  Judge(pattern, named, known, tally);
}

// What a linked worktree has done does not count until the main one has it too.
void Inspection::Judge(const FilePattern& pattern, const TrackedFiles::Named& named, const Known& known,
                       Tally& tally) const {
  std::error_code error;
  const auto main_has = [&](const std::string& path) {
    return !main_worktree_.empty() && std::filesystem::exists(main_worktree_ / path, error);
  };
  if (named.count > 0) {
    const bool rewritten = !named.file.empty() && known.sketch.IsRewrittenIn(git_.root() / named.file) &&
                           (!main_has(named.file) || known.sketch.IsRewrittenIn(main_worktree_ / named.file));
    (rewritten ? tally.rewritten : tally.intact) = true;
  } else if (pattern.wild().empty() &&
             std::filesystem::is_regular_file(git_.root() / pattern.fixed(), error)) {
    tally.intact = true;  // Untracked.
  } else if (known.fate == Fate::kDeleted && !main_has(pattern.fixed())) {
    tally.deleted = true;
  }
}

}  // namespace remora::cli::code
