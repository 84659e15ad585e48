#pragma once

#include <span>
#include <string_view>

namespace remora::storage {

// The scripts that build the schema: element N takes a store from version N to N + 1. A released script
// never changes.
std::span<const std::string_view> SqliteMigrations();

}  // namespace remora::storage
