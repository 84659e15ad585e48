#include "cli/markdown/rewrite.h"

#include <algorithm>
#include <ranges>

#include "cli/markdown/layout.h"

namespace remora::cli::files {
namespace {

constexpr size_t kEditionLength = 6;

using Members = std::map<int64_t, const Memory*>;

// A memory, or else prose.
struct Item {
  const Memory* memory = nullptr;
  std::string prose;
};

// Takes from `members` those that have a bullet.
std::vector<Item> ItemsThatStay(std::vector<Block>& blocks, Members& members) {
  std::vector<Item> items;
  for (Block& block : blocks) {
    if (!block.is_bullet) {
      items.push_back({.prose = std::move(block.text)});
    } else if (const auto member = members.extract(block.id)) {
      items.push_back({.memory = member.mapped()});
    }
    if (block.refused) items.push_back({.prose = QuoteRefused(block.id, block.text)});
  }
  return items;
}

// Each goes after the last bullet with a lower id, so a new one comes last and a restored one where it was.
std::vector<Item> WithNewcomers(std::vector<Item> items, const Members& newcomers) {
  const auto first_bullet = std::ranges::find_if(items, &Item::memory);
  std::vector<Item> backwards;
  auto next = newcomers.rbegin();
  const auto add_above = [&](int64_t id) {
    for (; next != newcomers.rend() && next->first > id; ++next)
      backwards.push_back({.memory = next->second});
  };
  for (auto item = items.end(); item != first_bullet;) {
    if ((--item)->memory != nullptr) add_above(item->memory->id);
    backwards.push_back(std::move(*item));
  }
  add_above(0);
  items.erase(first_bullet, items.end());
  std::ranges::move(std::views::reverse(backwards), std::back_inserter(items));
  return items;
}

Rewrite RewriteOf(Sheet sheet, Members members, const std::string& origin) {
  Rewrite rewrite{.sheet = std::move(sheet)};
  std::string ids = origin;
  for (const auto& [id, memory] : members) {
    rewrite.stamps.emplace_hint(rewrite.stamps.end(), id, Stamp(origin, *memory));
    ids.append(" ").append(std::to_string(id));
  }
  rewrite.edition = Digest(ids, kEditionLength);
  std::vector<Item> staying = ItemsThatStay(rewrite.sheet.page.blocks, members);
  rewrite.sheet.page = {};
  PageWriter writer;
  for (const Item& item : WithNewcomers(std::move(staying), members)) {
    if (item.memory != nullptr) {
      writer.AddMemory(*item.memory, rewrite.stamps[item.memory->id]);
    } else {
      writer.AddProse(item.prose);
    }
  }
  if (!writer.empty()) rewrite.text = writer.Finish(rewrite.sheet.place, rewrite.edition);
  // A file that was only just created is about to be typed in.
  if (writer.empty() && rewrite.sheet.text.empty()) rewrite.text = "";
  return rewrite;
}

}  // namespace

std::vector<Rewrite> Rewrites(std::vector<Sheet> sheets, const Snapshot& store) {
  Layout layout;
  std::map<std::string, Members> by_path;
  for (const auto& [id, memory] : store.memories) {
    if (!memory.retired && (store.project.empty() || memory.place.project == store.project))
      by_path[layout.PathOf(memory.place)].emplace(id, &memory);
  }
  std::vector<Rewrite> rewrites;
  for (Sheet& sheet : sheets) {
    auto members = by_path.extract(sheet.path);
    rewrites.push_back(
        RewriteOf(std::move(sheet), members ? std::move(members.mapped()) : Members(), store.origin));
  }
  for (auto& [path, members] : by_path) {
    Sheet missing{.path = path, .place = members.begin()->second->place};
    rewrites.push_back(RewriteOf(std::move(missing), std::move(members), store.origin));
  }
  return rewrites;
}

}  // namespace remora::cli::files
