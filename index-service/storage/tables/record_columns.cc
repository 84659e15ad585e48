#include "index-service/storage/tables/record_columns.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <array>
#include <type_traits>
#include <vector>

#include "common/hash.h"
#include "index-service/storage/read_columns.h"

namespace remora::storage {
namespace {

// Stored as one text, an item to a line.
using TextList = std::vector<std::string>;

template <typename T>
Value BindMember(const T& member, BoundTexts& texts) {
  if constexpr (std::is_same_v<T, TextList>) {
    return member.empty() ? Value("") : Value(texts.emplace_front(absl::StrJoin(member, "\n")));
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int64_t>(member);
  } else {
    return member;
  }
}

template <typename T>
void ReadMember(const Row& row, int column, T& member) {
  if constexpr (std::is_same_v<T, TextList>) {
    const std::string lines = row.Text(column);
    if (!lines.empty()) member = TextList(absl::StrSplit(lines, '\n'));
  } else {
    ReadColumn(row, column, member);
  }
}

// A column that holds a member. `Path` is the pointers to members that lead from the record to it.
template <typename Kind, auto... Path>
constexpr RecordColumn<Kind> Stored(std::string_view name, OnUndo on_undo) {
  return {name, on_undo,
          [](const Kind& record, BoundTexts& texts) { return BindMember((record.*....*Path), texts); },
          [](const Row& row, int column, Kind& record) { ReadMember(row, column, (record.*....*Path)); }};
}

// A column that exists for an index. Undo rewrites it along with the members that it is computed from.
template <typename Kind, auto Compute>
constexpr RecordColumn<Kind> Computed(std::string_view name) {
  return {name, OnUndo::kRewrite,
          [](const Kind& record, BoundTexts& /*texts*/) { return Value(Compute(record)); }};
}

int64_t ContentHash(const Memory& memory) { return TextHash(memory.content); }
int64_t SummaryHash(const Episode& episode) { return TextHash(episode.summary); }
std::string_view MemoryShelf(const Memory& memory) {
  return memory.voice == Voice::kFix && !memory.traits.validity.retired ? kFixShelf : ShelfOf(memory.traits);
}

constexpr OnUndo kUndoKeeps = OnUndo::kKeep;
constexpr OnUndo kUndoRewrites = OnUndo::kRewrite;

constexpr std::array kMemoryColumns = {
    Stored<Memory, &Memory::agent>("agent_id", kUndoKeeps),
    Stored<Memory, &Memory::project>("project_id", kUndoRewrites),
    Stored<Memory, &Memory::channel>("channel", kUndoRewrites),
    Stored<Memory, &Memory::msg_id>("msg_id", kUndoRewrites),
    Computed<Memory, ContentHash>("content_hash"),
    Stored<Memory, &Memory::timestamp>("timestamp", kUndoRewrites),
    Stored<Memory, &Memory::created_at>("created_at", kUndoKeeps),
    Stored<Memory, &Memory::created>("created_us", kUndoKeeps),
    Stored<Memory, &Memory::locked>("locked", kUndoKeeps),
    Stored<Memory, &Memory::recall_count>("recall_count", kUndoKeeps),
    Stored<Memory, &Memory::last_recalled_at>("last_recalled_at", kUndoKeeps),
    Stored<Memory, &Memory::source_id>("source_id", kUndoRewrites),
    Stored<Memory, &Memory::speaker>("speaker", kUndoRewrites),
    Stored<Memory, &Memory::conversation>("conversation", kUndoRewrites),
    Stored<Memory, &Memory::source>("source", kUndoRewrites),
    Stored<Memory, &Memory::metadata>("metadata", kUndoRewrites),
    Stored<Memory, &Memory::content>("content", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::kind>("memory_kind", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::tags>("tags", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::files>("files", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::pinned>("pinned", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::resolved>("resolved", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::tier>("tier", kUndoRewrites),
    Computed<Memory, MemoryShelf>("shelf"),
    Stored<Memory, &Memory::traits, &Traits::validity, &Validity::from>("valid_from_us", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::validity, &Validity::until>("valid_until_us", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::validity, &Validity::expires>("expires_us", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::validity, &Validity::superseded>("superseded_us", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::validity, &Validity::retired>("retired_us", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::confirmed>("confirmed_us", kUndoRewrites),
    Stored<Memory, &Memory::provenance, &Provenance::at>("written_us", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::validity, &Validity::successor>("successor_id", kUndoRewrites),
    Stored<Memory, &Memory::provenance, &Provenance::client>("by_client", kUndoRewrites),
    Stored<Memory, &Memory::provenance, &Provenance::host>("by_host", kUndoRewrites),
    Stored<Memory, &Memory::provenance, &Provenance::conversation>("by_conversation", kUndoRewrites),
    Stored<Memory, &Memory::uid>("uid", kUndoKeeps),
    Stored<Memory, &Memory::voice>("voice", kUndoKeeps),
    Stored<Memory, &Memory::sources>("sources", kUndoKeeps),
    Stored<Memory, &Memory::changed>("changed_us", kUndoKeeps),
    Stored<Memory, &Memory::traits, &Traits::when>("when_text", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::guard>("guard", kUndoRewrites),
    Stored<Memory, &Memory::traits, &Traits::drift>("drift", kUndoKeeps),
};

constexpr std::array kEpisodeColumns = {
    Stored<Episode, &Episode::agent>("agent_id", kUndoKeeps),
    Stored<Episode, &Episode::project>("project_id", kUndoRewrites),
    Stored<Episode, &Episode::channel>("channel", kUndoRewrites),
    Computed<Episode, SummaryHash>("summary_hash"),
    Stored<Episode, &Episode::start_time>("start_time", kUndoRewrites),
    Stored<Episode, &Episode::end_time>("end_time", kUndoRewrites),
    Stored<Episode, &Episode::created_at>("created_at", kUndoKeeps),
    Stored<Episode, &Episode::created>("created_us", kUndoKeeps),
    Stored<Episode, &Episode::resolved>("resolved", kUndoRewrites),
    Stored<Episode, &Episode::keywords>("keywords", kUndoRewrites),
    Stored<Episode, &Episode::summary>("summary", kUndoRewrites),
    Stored<Episode, &Episode::conversation>("conversation", kUndoKeeps),
    Stored<Episode, &Episode::host>("host", kUndoKeeps),
    Stored<Episode, &Episode::title>("title", kUndoKeeps),
    Stored<Episode, &Episode::uid>("uid", kUndoKeeps),
    Stored<Episode, &Episode::written_in>("by_conversation", kUndoKeeps),
};

}  // namespace

template <>
std::span<const RecordColumn<Memory>> RecordColumns<Memory>() {
  return kMemoryColumns;
}

template <>
std::span<const RecordColumn<Episode>> RecordColumns<Episode>() {
  return kEpisodeColumns;
}

int64_t TextHash(std::string_view text) { return static_cast<int64_t>(StableHash(text)); }

}  // namespace remora::storage
