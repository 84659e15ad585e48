#include "cli/markdown/plan.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/store/traits.h"
#include "common/utf8.h"

namespace remora::cli::files {
namespace {

using Action = Change::Action;

constexpr const char* kConflictTag = "conflict";

// A bullet, and the file that it is in.
struct Line {
  const Sheet* sheet;
  Block* block;
  Stamp now;  // What its stamp would be, were it written as it stands.

  bool touched() const { return now != block->stamp; }
  std::string where() const { return fmt::format("{}:{}", sheet->path, block->line); }
  // The edition tells the same buffer, saved again, from the same words in a file that has moved on.
  std::string digest() const {
    return Digest(
        fmt::format("{} {}\n{}", sheet->page.edition.value_or(""), sheet->place.project, block->text), 10);
  }
  Memory typed() const { return {.place = sheet->place, .text = block->text, .marks = block->marks}; }
};

void Unite(std::vector<std::string>& names, const std::vector<std::string>& more) {
  for (const std::string& name : more) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
}

Marks Union(Marks marks, const Marks& more) {
  marks.pinned |= more.pinned;
  marks.resolved |= more.resolved;
  Unite(marks.tags, more.tags);
  Unite(marks.files, more.files);
  for (const std::string_view phrase : PhrasesOf(more.when)) {
    if (std::ranges::count(PhrasesOf(marks.when), phrase) == 0)
      marks.when.append(marks.when.empty() ? "" : "; ").append(phrase);
  }
  return marks;
}

// Of marks that both sides have changed since they were `written`. A `when` that one side alone has changed
// is that side's.
Marks Joined(Marks stored, Marks typed, const Stamp& written) {
  const auto was_written = [&](Marks marks, const std::string& when) {
    marks.when = when;
    return Stamp("", {}, "", marks).SameMarks(written);
  };
  if (was_written(stored, typed.when)) {
    typed.when = stored.when;
    return typed;
  }
  if (was_written(typed, stored.when)) {
    stored.when = typed.when;
    return stored;
  }
  return Union(std::move(stored), typed);
}

class Planner {
 public:
  Planner(const Snapshot& store, const Base& base) : store_(store), base_(base) {
    for (const auto& [digest, id] : base.typed) taken_[digest] = id;
  }

  void Collect(Sheet& sheet);
  Plan Finish();

 private:
  void DropCutEnd(Sheet& sheet) const;
  void TakeMarked(int64_t id, const std::vector<Line>& lines);
  void TakeGone(int64_t id, const Line& line);
  void Merge(const Memory& memory, const Line& line, const Stamp& written);
  void TakeUnmarked();
  void Add(const Line& line, int64_t rival = 0);
  void Retire(const Memory& memory, const std::string& path, const Stamp& written);

  template <typename... Args>
  void Note(fmt::format_string<Args...> format, Args&&... args) {
    plan_.notes.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  struct Removal {
    const Sheet* sheet;
    Stamp stamp;
  };

  const Snapshot& store_;
  const Base& base_;
  std::map<int64_t, std::vector<Line>> marked_;  // By this store, by id.
  std::vector<Line> unmarked_;
  std::map<int64_t, Removal> removed_;               // Until a bullet for it turns up.
  absl::flat_hash_map<std::string, int64_t> taken_;  // Base::typed, by digest.
  Plan plan_;
};

void Planner::Collect(Sheet& sheet) {
  Page& page = sheet.page;
  const auto history = base_.files.find(sheet.path);
  if (!page.edition) {
    DropCutEnd(sheet);
    if (history != base_.files.end())
      Note("{} had lost its end line, so nothing that it lacks was retired", sheet.path);
  } else if (history != base_.files.end() && (page.has_title || !page.blocks.empty())) {
    for (const auto& [id, stamp] : history->second.HeldSince(*page.edition))
      removed_.emplace(id, Removal{&sheet, stamp});
  }
  if (!page.edition && !page.blocks.empty() && std::ranges::none_of(page.blocks, &Block::is_bullet))
    Note("{} has no bullet, so it holds no memory; start each with \"- \"", sheet.path);
  for (Block& block : page.blocks) {
    if (!block.is_bullet) continue;
    const Line line{&sheet, &block, Stamp(store_.origin, sheet.place, block.text, block.marks)};
    const int64_t id = std::exchange(block.id, 0);
    if (utf8::Trim(block.text).empty() && !line.now.SameText(block.stamp)) continue;
    (id != 0 && line.now.SameOrigin(block.stamp) ? marked_[id] : unmarked_).push_back(line);
  }
}

// The first half of a line of ours is nothing that the owner wrote.
void Planner::DropCutEnd(Sheet& sheet) const {
  std::vector<Block>& blocks = sheet.page.blocks;
  if (blocks.empty() || blocks.back().id != 0) return;
  const size_t start = sheet.text.rfind("\n-");
  const auto starts_so = [&](const auto& entry) {
    const Memory& memory = entry.second;
    return memory.place == sheet.place &&
           Bullet(memory, Stamp(store_.origin, memory))
               .starts_with(utf8::Trim(std::string_view(sheet.text).substr(start)));
  };
  const bool is_cut_bullet = blocks.back().is_bullet && sheet.page.has_title && start != std::string::npos &&
                             std::ranges::any_of(store_.memories, starts_so);
  if (is_cut_bullet || IsScrap(blocks.back(), sheet.place)) blocks.pop_back();
}

void Planner::TakeMarked(int64_t id, const std::vector<Line>& lines) {
  removed_.erase(id);
  const Memory* const memory = store_.Find(id);
  if (memory == nullptr || (memory->retired && !base_.retired.contains(id))) {
    for (const Line& line : lines) TakeGone(id, line);
    return;
  }
  // Of several, the memory's own is one that is half-way through a move, else one whose text was left alone.
  // The others were copied to start new memories from.
  const auto likeness = [&](const Line& line) {
    const bool same_text = line.now.SameText(line.block->stamp);
    const bool same_project = line.sheet->place.project == memory->place.project;
    return std::tuple(same_text && same_project && line.touched(), !line.touched(), same_text, same_project);
  };
  const Line& own = *std::ranges::max_element(lines, {}, likeness);
  for (const Line& line : lines) {
    if (&line == &own || !line.touched())
      line.block->id = id;
    else
      unmarked_.push_back(line);
  }
  Stamp written = own.block->stamp;
  if (const auto edit = base_.edits.find(id); edit != base_.edits.end() && lines.size() == 1 &&
                                              edit->second.from == written &&
                                              edit->second.to == Stamp(store_.origin, *memory)) {
    written = edit->second.to;
  }
  if (memory->retired) plan_.changes.push_back({Action::kRestore, *memory, *memory, own.where(), own.block});
  if (own.now != written) Merge(*memory, own, written);
}

void Planner::TakeGone(int64_t id, const Line& line) {
  if (!line.now.SameText(line.block->stamp)) Add(line, id);
}

void Planner::Merge(const Memory& memory, const Line& line, const Stamp& written) {
  const Stamp stored(store_.origin, memory);
  const bool retyped = !line.now.SameText(written) && line.block->text != memory.text;
  if (retyped && !stored.SameText(written) && !memory.locked) {
    Add(line, memory.id);
    return;
  }
  Memory wanted = memory;
  if (retyped) wanted.text = line.block->text;
  // A copy of this store may have given the id to another memory. Then neither side's text is the one
  // written.
  if (stored.SameText(written) || stored.SameText(line.now) || base_.Wrote(memory, written)) {
    if (!line.now.SamePlace(written)) wanted.place = line.sheet->place;
    if (!line.now.SameMarks(written))
      wanted.marks =
          stored.SameMarks(written) ? line.block->marks : Joined(memory.marks, line.block->marks, written);
  }
  if (!retyped && wanted.place == memory.place && wanted.marks == memory.marks) return;
  if (memory.locked) {
    line.block->refused = retyped;
    Note("{}: mem:{} is locked, so it stays as it was{}", line.where(), memory.id,
         retyped ? "; your text is quoted in the file" : "");
    return;
  }
  plan_.changes.push_back(
      {Action::kEdit, std::move(wanted), memory, line.where(), line.block, 0, retyped ? line.digest() : ""});
}

// A bullet that has only lost its marker, or has another store's, is still its memory.
void Planner::TakeUnmarked() {
  if (unmarked_.empty()) return;
  absl::flat_hash_set<int64_t> edited;
  for (const Change& change : plan_.changes) {
    if (change.action == Action::kEdit) edited.insert(change.was.id);
  }
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, const Memory*> by_text;
  for (const auto& [id, memory] : store_.memories) {
    if (!memory.retired && !edited.contains(id))
      by_text.try_emplace({memory.place.project, memory.text}, &memory);
  }
  for (const Line& line : unmarked_) {
    const auto known = by_text.find({line.sheet->place.project, line.block->text});
    if (known == by_text.end()) {
      Add(line);
      continue;
    }
    const Memory& memory = *known->second;
    line.block->id = memory.id;
    const bool was_removed = removed_.erase(memory.id) > 0;
    if (memory.place == line.sheet->place) continue;
    if (was_removed && !memory.locked) {
      Memory wanted = memory;
      wanted.place = line.sheet->place;
      plan_.changes.push_back({Action::kEdit, std::move(wanted), memory, line.where(), line.block});
    } else {
      Note("{}: this is stored already, as the {} mem:{}", line.where(), memory.place.kind, memory.id);
    }
  }
}

void Planner::Add(const Line& line, int64_t rival) {
  // What has become of a text since it was taken stands, unless that was its removal from the file.
  if (const auto taken = taken_.find(line.digest());
      taken != taken_.end() && !base_.retired.contains(taken->second)) {
    line.block->id = taken->second;
    if (const Memory* const memory = store_.Find(taken->second); memory == nullptr || memory->retired) {
      Note("{}: this was mem:{}, which is no longer current, so it was dropped; `remora store` adds it anew",
           line.where(), taken->second);
    }
    return;
  }
  Memory wanted = line.typed();
  if (rival != 0) Unite(wanted.marks.tags, {kConflictTag});
  plan_.changes.push_back(
      {Action::kAdd, std::move(wanted), {}, line.where(), line.block, rival, line.digest()});
}

void Planner::Retire(const Memory& memory, const std::string& path, const Stamp& written) {
  if (memory.locked) {
    Note("{}: mem:{} is locked, so it was not retired", path, memory.id);
  } else if (Stamp(store_.origin, memory) != written) {
    Note("{}: mem:{} has changed in the store, so it was not retired", path, memory.id);
  } else {
    plan_.changes.push_back({Action::kRetire, memory, memory, path});
  }
}

Plan Planner::Finish() {
  for (const auto& [id, lines] : marked_) TakeMarked(id, lines);
  TakeUnmarked();
  for (const auto& [id, removal] : removed_) {
    if (const Memory* memory = store_.Find(id); memory != nullptr && !memory->retired)
      Retire(*memory, removal.sheet->path, removal.stamp);
  }
  std::ranges::stable_sort(plan_.changes, {}, &Change::action);
  return std::move(plan_);
}

}  // namespace

Plan MakePlan(std::vector<Sheet>& sheets, const Snapshot& store, const Base& base) {
  Planner planner(store, base);
  for (Sheet& sheet : sheets) planner.Collect(sheet);
  return planner.Finish();
}

}  // namespace remora::cli::files
