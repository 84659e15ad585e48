#include "common/store/record_ref.h"

#include <charconv>

namespace remora {
namespace {

std::string_view PrefixOf(RecordKind kind) { return kind == RecordKind::kMemory ? "mem:" : "ep:"; }

}  // namespace

std::string RecordRef::ToString() const { return std::string(PrefixOf(kind)) + std::to_string(id); }

std::optional<RecordRef> RecordRef::Parse(std::string_view text) {
  for (const RecordKind kind : {RecordKind::kMemory, RecordKind::kEpisode}) {
    if (!text.starts_with(PrefixOf(kind))) continue;
    const char* const end = text.data() + text.size();
    int64_t id = 0;
    const auto [stop, error] = std::from_chars(text.data() + PrefixOf(kind).size(), end, id);
    if (error == std::errc() && stop == end && id > 0) return RecordRef{kind, id};
  }
  return std::nullopt;
}

}  // namespace remora
