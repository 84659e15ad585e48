#include "index-service/memory/code/explain.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/paths/file_pattern.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::code {
namespace {

constexpr size_t kMostExplained = 500;

bool IsAtOrBelow(std::string_view file, std::string_view place) {
  return file.starts_with(place) && (file.size() == place.size() || file[place.size()] == '/');
}

bool IsInName(char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '-'; }

// Whether `text` has the path, or enough of its last parts, and not as a part of another path.
bool Mentions(std::string_view text, const FileName& name, const std::string& root, bool takes_last_part) {
  const std::string whole = fmt::format("{}/{}", root, name.path);
  const std::string_view last = std::string_view(whole).substr(whole.rfind('/') + 1);
  // "test" is a folder, but mostly a word.
  const bool is_word = std::ranges::all_of(last, absl::ascii_islower);
  for (size_t at = text.find(last); at != std::string_view::npos; at = text.find(last, at + 1)) {
    const std::string_view after = text.substr(at + last.size());
    if (!after.empty() && (IsInName(after[0]) || (after[0] == '.' && after.size() > 1 && IsInName(after[1]))))
      continue;
    size_t start = at;
    while (start > 0 && (IsInName(text[start - 1]) || text[start - 1] == '.' || text[start - 1] == '/'))
      --start;
    std::string_view path = text.substr(start, at + last.size() - start);
    if (path.starts_with("./")) path.remove_prefix(2);
    if (path == last) {
      if (takes_last_part && (!is_word || after.starts_with('/')) && (name.is_unique || path == name.path))
        return true;
    } else if (path == whole || whole.ends_with(fmt::format("/{}", path))) {
      return true;
    }
  }
  return false;
}

class Explainer {
 public:
  Explainer(const FileQuestion& question, absl::Time now) : question_(question), now_(now) {}

  bool Concerns(const storage::Memory& memory) {
    if (memory.traits.validity.At(now_) != Currency::kCurrent) return false;
    return std::ranges::any_of(question_.names, [&](const FileName& name) {
      if (memory.time() > name.until) return false;
      const auto ties = [&](const std::string& file) {
        const FilePattern& pattern = patterns_.try_emplace(file, file, question_.root).first->second;
        return pattern.Names(name.path) || IsAtOrBelow(pattern.fixed(), name.path);
      };
      return std::ranges::any_of(memory.traits.files, ties) ||
             Mentions(memory.content, name, question_.root, !memory.project.empty());
    });
  }

  bool Edited(const storage::Episode& episode) const {
    if (!episode.is_digest() || episode.project != question_.project) return false;
    const std::vector<std::string> files = absl::StrSplit(episode.keywords, '\n', absl::SkipEmpty());
    return std::ranges::any_of(question_.names, [&](const FileName& name) {
      const std::string whole = fmt::format("{}/{}", question_.root, name.path);
      return episode.time() <= name.until && std::ranges::any_of(files, [&](const std::string& file) {
               return IsAtOrBelow(file, name.path) || IsAtOrBelow(file, whole);
             });
    });
  }

 private:
  const FileQuestion& question_;
  const absl::Time now_;
  absl::flat_hash_map<std::string, FilePattern> patterns_;
};

}  // namespace

absl::StatusOr<Explanation> Explain(memory::Core& core, const FileQuestion& question) {
  RETURN_IF_ERROR(memory::RequireAgent(question.agent));
  if (std::ranges::any_of(question.names,
                          [](const FileName& name) { return name.path.empty() || name.path.ends_with('/'); }))
    return InvalidArgument("a path must name a file or a folder, with no slash at its end");
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<Explanation> {
    Explainer explainer(question, core.now());
    Explanation found;
    storage::RecordFilter filter{.agent = question.agent,
                                 .project = question.project,
                                 .order = storage::RecordFilter::Order::kNewestFirst};
    RETURN_IF_ERROR(storage::EpisodeTable(snapshot).Walk(filter, [&](storage::Episode& episode) {
      if (explainer.Edited(episode)) found.digests.push_back(std::move(episode));
      return found.digests.size() < kMostExplained;
    }));
    filter.tier = Tier::kCurated;
    size_t commits = 0;
    size_t others = 0;
    RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(filter, [&](storage::Memory& memory) {
      if (explainer.Concerns(memory) && ++(CommitOf(memory).empty() ? others : commits) <= kMostExplained)
        found.memories.push_back(std::move(memory));
      return true;
    }));
    std::ranges::stable_sort(found.memories, std::greater(), &storage::Memory::time);
    return found;
  });
}

std::string CommitOf(const storage::Memory& memory) {
  return memory::ReadStringMembers(memory.metadata, {"commit"}).values.front();
}

}  // namespace remora::code
