#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace remora::client {

// Empty if `request` has no single string called `name`.
inline std::string TextField(const google::protobuf::Message& request, const std::string& name) {
  const google::protobuf::FieldDescriptor* field = request.GetDescriptor()->FindFieldByName(name);
  if (field == nullptr || field->is_repeated() ||
      field->type() != google::protobuf::FieldDescriptor::TYPE_STRING)
    return "";
  return request.GetReflection()->GetString(request, field);
}

}  // namespace remora::client
