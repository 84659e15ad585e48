#include "index-service/memory/records/write_notes.h"

#include "index-service/text/passages.h"

namespace remora::memory {

WriteNotes NotesOn(Core& core, std::string_view text, const RecordVectors& vectors) {
  if (!core.vectorizer().enabled()) return {};
  return {.vectors_ready = vectors.complete, .has_passages = !text::Passages(text).empty()};
}

absl::StatusOr<std::optional<AheadOfClock>> CheckAgainstClock(const Core& core,
                                                              const std::string& timestamp) {
  const Settings& settings = core.settings();
  const absl::Duration ahead = ParseTimestamp(timestamp).value_or(absl::InfinitePast()) - core.now();
  if (settings.future_timestamp_mode == "off" ||
      ahead <= absl::Seconds(settings.future_timestamp_skew_seconds)) {
    return std::nullopt;
  }
  if (settings.future_timestamp_mode == "warn") return AheadOfClock{timestamp, ahead};
  return InvalidArgument("timestamp is {} seconds in the future; check its zone",
                         absl::ToInt64Seconds(ahead));
}

}  // namespace remora::memory
