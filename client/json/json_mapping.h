// Converts between JSON and any remora.v1 message, by reflection and the options in options.proto.
// Protobuf's own mapping writes ids as strings, and reads none of the spellings that models use.
#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "client/json/json.h"

namespace remora::client {

// Unknown keys are ignored and null means absent. A number, boolean, list or object may come as a string
// that spells it. InvalidArgument names the field by its path.
absl::Status FromJson(const Json& object, google::protobuf::Message& message);

Json ToJson(const google::protobuf::Message& message);

enum class RareFields : uint8_t { kListed, kLeftOut };

// The JSON Schema of what FromJson reads, in the subset that every editor and model API accepts.
Json SchemaOf(const google::protobuf::Descriptor& type, RareFields rare = RareFields::kListed);

}  // namespace remora::client
