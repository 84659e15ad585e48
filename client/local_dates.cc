#include "client/local_dates.h"

#include "common/clock.h"
#include "common/local_time.h"

namespace remora::client {
namespace {

// Nullopt if `text`, in `field`, is not a person's date.
std::optional<absl::Time> LocalTimeIn(const proto::pb::FieldDescriptor& field, const std::string& text) {
  const std::string& name = field.name();
  if (name == "valid_until" || name == "expires_at" || name == "as_of")
    return ParseLocalTime(text, DayEdge::kEnd);
  // A cue's last day counts, and its period ends where the next day starts.
  if (name == "before" && field.containing_type()->name() == "TimeCue" && IsBareDate(text)) {
    const std::optional<absl::Time> end = ParseLocalTime(text, DayEdge::kEnd);
    return end ? ParseTimestamp(FormatInstant(*end + absl::Milliseconds(1))).value_or(*end) : end;
  }
  // A timestamp with a time of day comes from a program, which by CPersona's contract means UTC.
  if (name == "valid_from" || name == "after" || name == "before" ||
      (name == "timestamp" && IsBareDate(text)))
    return ParseLocalTime(text);
  return std::nullopt;
}

}  // namespace

void ResolveLocalDates(proto::pb::Message& request) {
  using Field = proto::pb::FieldDescriptor;
  const proto::pb::Reflection& reflection = *request.GetReflection();
  std::vector<const Field*> fields;
  reflection.ListFields(request, &fields);
  for (const Field* field : fields) {
    if (field->is_repeated()) continue;
    if (field->type() == Field::TYPE_MESSAGE) ResolveLocalDates(*reflection.MutableMessage(&request, field));
    if (field->type() != Field::TYPE_STRING) continue;
    std::string scratch;
    const std::string& text = reflection.GetStringReference(request, field, &scratch);
    if (const std::optional<absl::Time> time = LocalTimeIn(*field, text);
        time && time != ParseTimestamp(text))
      reflection.SetString(&request, field, FormatInstant(*time));
  }
}

}  // namespace remora::client
