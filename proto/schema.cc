#include "proto/schema.h"

#include <absl/strings/cord.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <cmath>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::proto {
namespace {

absl::Status CheckNumber(double value, const v1::JsonOptions& options, const std::string& path) {
  if (!std::isfinite(value)) return InvalidArgument("{} must be a finite number", path);
  if (options.has_minimum() && value < options.minimum()) {
    return InvalidArgument("{} must be at least {}, not {}", path, options.minimum(), value);
  }
  if (options.has_maximum() && value > options.maximum()) {
    return InvalidArgument("{} must be at most {}, not {}", path, options.maximum(), value);
  }
  return absl::OkStatus();
}

absl::Status CheckText(const std::string& text, const v1::JsonOptions& options, const std::string& path) {
  if (options.max_length() > 0 && utf8::Length(text) > options.max_length()) {
    return InvalidArgument("{} has {} characters; the limit is {}", path, utf8::Length(text),
                           options.max_length());
  }
  if (!options.choices().empty() && !text.empty() &&
      std::ranges::find(options.choices(), text) == options.choices().end()) {
    return InvalidArgument("{} must be one of {}", path, absl::StrJoin(options.choices(), ", "));
  }
  return absl::OkStatus();
}

absl::Status CompleteMessage(pb::Message& message, const std::string& prefix);

absl::Status CompleteList(pb::Message& message, const pb::FieldDescriptor& field, const std::string& path) {
  const pb::Reflection& reflection = *message.GetReflection();
  const uint32_t limit = JsonOptionsOf(field).max_items();
  const int size = reflection.FieldSize(message, &field);
  if (limit > 0 && std::cmp_greater(size, limit)) {
    return InvalidArgument("{} has {} items; the limit is {}", path, size, limit);
  }
  if (field.cpp_type() != pb::FieldDescriptor::CPPTYPE_MESSAGE || field.is_map()) return absl::OkStatus();
  for (int i = 0; i < size; ++i) {
    RETURN_IF_ERROR(CompleteMessage(*reflection.MutableRepeatedMessage(&message, &field, i),
                                    fmt::format("{}[{}].", path, i)));
  }
  return absl::OkStatus();
}

absl::Status CompleteField(pb::Message& message, const pb::FieldDescriptor& field, const std::string& path) {
  if (field.is_repeated()) return CompleteList(message, field, path);
  const pb::Reflection& reflection = *message.GetReflection();
  const v1::JsonOptions& options = JsonOptionsOf(field);
  if (!reflection.HasField(message, &field)) {
    if (options.fallback().empty() ||
        pb::TextFormat::ParseFieldValueFromString(options.fallback(), &field, &message)) {
      return absl::OkStatus();
    }
    return Internal("the fallback of {} does not suit its type", field.full_name());
  }
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return CheckNumber(static_cast<double>(reflection.GetInt64(message, &field)), options, path);
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return CheckNumber(reflection.GetDouble(message, &field), options, path);
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return CheckText(reflection.GetStringReference(message, &field, nullptr), options, path);
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return CompleteMessage(*reflection.MutableMessage(&message, &field), path + ".");
    default:
      return absl::OkStatus();
  }
}

absl::Status CompleteMessage(pb::Message& message, const std::string& prefix) {
  const pb::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    if (JsonOptionsOf(field).flatten() && field.message_type() != nullptr &&
        message.GetReflection()->HasField(message, &field)) {
      RETURN_IF_ERROR(CompleteMessage(*message.GetReflection()->MutableMessage(&message, &field), prefix));
    } else {
      RETURN_IF_ERROR(CompleteField(message, field, prefix + JsonKey(field)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

const std::vector<const pb::MethodDescriptor*>& AllMethods() {
  static const std::vector<const pb::MethodDescriptor*> all = [] {
    std::vector<const pb::MethodDescriptor*> methods;
    for (const absl::string_view file : absl::StrSplit(REMORA_PROTO_FILES, ' ')) {
      const pb::FileDescriptor& descriptor =
          *pb::DescriptorPool::generated_pool()->FindFileByName(std::string(file));
      if (descriptor.service_count() == 0) continue;
      const pb::ServiceDescriptor& service = *descriptor.service(0);
      for (int i = 0; i < service.method_count(); ++i) methods.push_back(service.method(i));
    }
    return methods;
  }();
  return all;
}

// Building a file's descriptors takes a fifth of a millisecond, and a hook needs only the first two files.
const pb::MethodDescriptor& Method(std::string_view name) {
  for (const absl::string_view file :
       absl::StrSplit("remora/v1/control.proto remora/v1/briefing.proto " REMORA_PROTO_FILES, ' ')) {
    const pb::FileDescriptor& descriptor =
        *pb::DescriptorPool::generated_pool()->FindFileByName(std::string(file));
    if (descriptor.service_count() == 0) continue;
    if (const pb::MethodDescriptor* method = descriptor.service(0)->FindMethodByName(std::string(name)))
      return *method;
  }
  std::abort();
}

std::string PathOf(const pb::MethodDescriptor& method) {
  return fmt::format("/{}/{}", method.service()->full_name(), method.name());
}

std::string DisplayName(const pb::MethodDescriptor& method) {
  const std::string& tool = ToolOptionsOf(method).name();
  return tool.empty() ? std::string(method.name()) : tool;
}

const v1::ToolOptions& ToolOptionsOf(const pb::MethodDescriptor& method) {
  return method.options().GetExtension(v1::tool);
}

const v1::JsonOptions& JsonOptionsOf(const pb::FieldDescriptor& field) {
  return field.options().GetExtension(v1::json);
}

std::string JsonKey(const pb::FieldDescriptor& field) {
  const std::string& key = JsonOptionsOf(field).key();
  return key.empty() ? std::string(field.name()) : key;
}

const pb::FieldDescriptor* ShorthandOf(const pb::Descriptor& type) {
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    if (JsonOptionsOf(*field).shorthand() && (!field->is_repeated() || type.field_count() == 1)) return field;
  }
  return nullptr;
}

absl::Status WithDetails(absl::Status status, const v1::Failure& details) {
  status.SetPayload(kFailureKey, absl::Cord(details.SerializeAsString()));
  return status;
}

v1::Failure DetailsOf(const absl::Status& status) {
  v1::Failure details;
  details.ParseFromString(std::string(status.GetPayload(kFailureKey).value_or(absl::Cord())));
  return details;
}

absl::Status CompleteAndCheck(pb::Message& message) { return CompleteMessage(message, ""); }

}  // namespace remora::proto
