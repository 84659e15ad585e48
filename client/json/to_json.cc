#include <absl/strings/escaping.h>

#include <map>
#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "proto/schema.h"

namespace remora::client {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

Json StringToJson(std::string text, const Field& field) {
  if (field.type() == Field::TYPE_BYTES) return absl::Base64Escape(text);
  if (proto::JsonOptionsOf(field).raw() == v1::JsonOptions::RAW_NO) return text;
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_discarded() ? Json(std::move(text)) : value;
}

// Of a singular field, or of element `index` of a repeated one.
Json ValueToJson(const pb::Message& message, const Field& field, int index) {
  const pb::Reflection& r = *message.GetReflection();
  const bool one = !field.is_repeated();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT64:
      return one ? r.GetInt64(message, &field) : r.GetRepeatedInt64(message, &field, index);
    case Field::CPPTYPE_DOUBLE:
      return one ? r.GetDouble(message, &field) : r.GetRepeatedDouble(message, &field, index);
    case Field::CPPTYPE_BOOL:
      return one ? r.GetBool(message, &field) : r.GetRepeatedBool(message, &field, index);
    case Field::CPPTYPE_STRING:
      return StringToJson(one ? r.GetString(message, &field) : r.GetRepeatedString(message, &field, index),
                          field);
    case Field::CPPTYPE_MESSAGE:
      return ToJson(one ? r.GetMessage(message, &field) : r.GetRepeatedMessage(message, &field, index));
    default:
      return nullptr;
  }
}

// With string keys, in their order: Protobuf's own is unspecified.
Json MapToJson(const pb::Message& message, const Field& field) {
  std::map<std::string, Json> entries;
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
    const pb::Message& entry = message.GetReflection()->GetRepeatedMessage(message, &field, i);
    const pb::Descriptor& type = *entry.GetDescriptor();
    entries[entry.GetReflection()->GetString(entry, type.map_key())] =
        ValueToJson(entry, *type.map_value(), 0);
  }
  return entries;
}

Json FieldToJson(const pb::Message& message, const Field& field) {
  if (!field.is_repeated()) return ValueToJson(message, field, 0);
  if (field.is_map()) return MapToJson(message, field);
  Json list = Json::array();
  for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
    list.push_back(ValueToJson(message, field, i));
  }
  return list;
}

}  // namespace

Json ToJson(const pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const pb::Reflection& reflection = *message.GetReflection();
  Json object = Json::object();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& field = *type.field(i);
    const v1::JsonOptions& options = proto::JsonOptionsOf(field);
    if (options.unwrap()) return FieldToJson(message, field);
    const v1::JsonOptions::Unset unset = options.unset();
    const bool is_set = field.is_repeated() ? reflection.FieldSize(message, &field) > 0
                                            : reflection.HasField(message, &field);
    if (options.flatten()) {
      if (is_set) object.update(FieldToJson(message, field));
    } else if (is_set || (unset == v1::JsonOptions::UNSET_DEFAULT && !field.has_presence())) {
      object[proto::JsonKey(field)] = FieldToJson(message, field);
    } else if (unset == v1::JsonOptions::UNSET_NULL) {
      object[proto::JsonKey(field)] = nullptr;
    }
  }
  return object;
}

}  // namespace remora::client
