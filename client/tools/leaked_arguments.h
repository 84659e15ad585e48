#pragma once

#include <absl/status/status.h>

#include "client/json/json_mapping.h"

namespace remora::client {

// A model that encodes its call badly leaves the later arguments as markup inside a text. InvalidArgument
// says so. Text that only mentions such a tag passes.
absl::Status CheckNoArgumentLeaked(const Json& arguments, const google::protobuf::Descriptor& type);

}  // namespace remora::client
