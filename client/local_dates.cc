#include "client/local_dates.h"

#include "common/clock.h"
#include "common/local_time.h"
#include "remora/v1/options.pb.h"

namespace remora::client {
namespace {

// Nullopt if `text`, in `field`, is not a person's date.
std::optional<absl::Time> LocalTimeIn(const proto::pb::FieldDescriptor& field, const std::string& text) {
  using Options = v1::JsonOptions;
  const Options::Date date = field.options().GetExtension(v1::json).date();
  if (date == Options::DATE_NO || (date == Options::DATE_ONLY_BARE && !IsBareDate(text))) return std::nullopt;
  if (date == Options::DATE_END) return ParseLocalTime(text, DayEdge::kEnd);
  if (date != Options::DATE_AFTER_END || !IsBareDate(text)) return ParseLocalTime(text);
  const std::optional<absl::Time> end = ParseLocalTime(text, DayEdge::kEnd);
  return end ? ParseTimestamp(FormatInstant(*end + absl::Milliseconds(1))).value_or(*end) : end;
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
