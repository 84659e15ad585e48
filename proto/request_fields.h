// The guard and the clients treat all requests alike by the names of their fields: `agent_id`, `project_id`,
// `session_key`, `dry_run`, `fix`. A field that a message lacks reads as empty, or false.
#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace remora::proto {

inline const google::protobuf::FieldDescriptor* FieldNamed(const google::protobuf::Message& message,
                                                           const char* name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

inline std::string TextField(const google::protobuf::Message& message, const char* name) {
  const auto* field = FieldNamed(message, name);
  if (field == nullptr || field->is_repeated() ||
      field->type() != google::protobuf::FieldDescriptor::TYPE_STRING)
    return "";
  return message.GetReflection()->GetString(message, field);
}

inline bool FlagField(const google::protobuf::Message& message, const char* name) {
  const auto* field = FieldNamed(message, name);
  return field != nullptr && message.GetReflection()->GetBool(message, field);
}

// The message must have the field.
inline void SetTextField(google::protobuf::Message& message, const char* name, std::string value) {
  message.GetReflection()->SetString(&message, FieldNamed(message, name), std::move(value));
}

}  // namespace remora::proto
