#include <absl/strings/escaping.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "common/status.h"
#include "proto/schema.h"

namespace remora::client {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

absl::Status WrongType(const std::string& path, std::string_view wanted, const Json& value) {
  const std::string_view found = value.type_name();
  return InvalidArgument("{} must be {}, not {} {}", path, wanted, value.is_structured() ? "an" : "this",
                         found);
}

// What a string spells, if it spells JSON; otherwise the value itself. `storage` backs the result.
const Json& Unquoted(const Json& value, Json& storage) {
  // NOLINTBEGIN(bugprone-return-const-ref-from-parameter): callers own both, and a copy could be megabytes.
  if (!value.is_string()) return value;
  const auto& text = value.get_ref<const std::string&>();
  if (text == "True" || text == "False") return storage = text == "True";
  return ParseJson(text, storage).ok() && !storage.is_null() ? storage : value;
  // NOLINTEND(bugprone-return-const-ref-from-parameter)
}

std::optional<int64_t> AsInteger(const Json& value) {
  constexpr double kLargestExact = 9007199254740992.0;
  if (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) return std::nullopt;
  if (value.is_number_integer()) return value.get<int64_t>();
  if (!value.is_number_float()) return std::nullopt;
  const auto real = value.get<double>();
  if (real != std::floor(real) || std::abs(real) > kLargestExact) return std::nullopt;
  return static_cast<int64_t>(real);
}

absl::Status ReadObject(const Json& object, const std::string& prefix, pb::Message& message);
absl::Status ReadField(const Json& given, const Field& field, const std::string& path, pb::Message& message);

absl::Status ReadMessage(const Json& value, const std::string& path, pb::Message& message) {
  if (value.is_object()) return ReadObject(value, path + ".", message);
  const Field* shorthand = proto::ShorthandOf(*message.GetDescriptor());
  if (shorthand == nullptr || value.is_null()) return WrongType(path, "an object", value);
  return ReadField(value, *shorthand, path, message);
}

absl::StatusOr<std::string> ReadString(const Json& value, const Field& field, const std::string& path) {
  const v1::JsonOptions::Raw raw = proto::JsonOptionsOf(field).raw();
  if (raw == v1::JsonOptions::RAW_ANY) return ToText(value);
  if (raw == v1::JsonOptions::RAW_OBJECT) {
    Json storage;
    const Json& object = Unquoted(value, storage);
    if (!object.is_object()) return WrongType(path, "an object", value);
    return ToText(object);
  }
  if (!value.is_string()) return WrongType(path, "a string", value);
  if (field.type() != Field::TYPE_BYTES) return value.get<std::string>();
  std::string bytes;
  if (!absl::Base64Unescape(value.get_ref<const std::string&>(), &bytes))
    return WrongType(path, "base64", value);
  return bytes;
}

// Sets a singular field, or adds to a repeated one.
absl::Status ReadValue(const Json& given, const Field& field, const std::string& path, pb::Message& message) {
  using Reflection = pb::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto put = [&](auto set, auto add, auto value) {
    (reflection.*(field.is_repeated() ? add : set))(&message, &field, std::move(value));
    return absl::OkStatus();
  };
  if (field.cpp_type() == Field::CPPTYPE_STRING) {
    ASSIGN_OR_RETURN(std::string text, ReadString(given, field, path));
    field.is_repeated() ? reflection.AddString(&message, &field, std::move(text))
                        : reflection.SetString(&message, &field, std::move(text));
    return absl::OkStatus();
  }
  Json storage;
  const Json& value = Unquoted(given, storage);
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT64:
      if (!AsInteger(value)) return WrongType(path, "an integer", given);
      return put(&Reflection::SetInt64, &Reflection::AddInt64, *AsInteger(value));
    case Field::CPPTYPE_DOUBLE:
      if (!value.is_number()) return WrongType(path, "a number", given);
      return put(&Reflection::SetDouble, &Reflection::AddDouble, value.get<double>());
    case Field::CPPTYPE_BOOL:
      if (!value.is_boolean()) return WrongType(path, "true or false", given);
      return put(&Reflection::SetBool, &Reflection::AddBool, value.get<bool>());
    case Field::CPPTYPE_MESSAGE:
      return ReadMessage(value.is_object() ? value : given, path,
                         field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                             : *reflection.MutableMessage(&message, &field));
    default:
      return Internal("{} has a type that tools do not use", field.full_name());
  }
}

absl::Status ReadField(const Json& given, const Field& field, const std::string& path, pb::Message& message) {
  if (given.is_null()) {
    return proto::JsonOptionsOf(field).required() ? InvalidArgument("{} is required", path)
                                                  : absl::OkStatus();
  }
  if (!field.is_repeated()) return ReadValue(given, field, path, message);
  Json storage;
  const Json& list = Unquoted(given, storage);
  if (list.is_number() && proto::JsonOptionsOf(field).shorthand())
    return ReadValue(list, field, path, message);
  if (!list.is_array()) return WrongType(path, "an array", given);
  for (size_t i = 0; i < list.size(); ++i) {
    RETURN_IF_ERROR(ReadValue(list[i], field, fmt::format("{}[{}]", path, i), message));
  }
  return absl::OkStatus();
}

absl::Status ReadObject(const Json& object, const std::string& prefix, pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& field = *type.field(i);
    const std::string key = proto::JsonKey(field);
    RETURN_IF_ERROR(
        proto::JsonOptionsOf(field).flatten() && field.message_type() != nullptr
            ? ReadObject(object, prefix, *message.GetReflection()->MutableMessage(&message, &field))
            : ReadField(Member(object, key), field, prefix + key, message));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status FromJson(const Json& object, pb::Message& message) {
  if (!object.is_object() && !object.is_null()) return WrongType("arguments", "an object", object);
  return ReadObject(object, "", message);
}

}  // namespace remora::client
