// Small records of our own, such as a bookmark: a `name=value` a line. A value may be any bytes, as a path
// may.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace remora::cli::capture {

using Fields = std::map<std::string, std::string, std::less<>>;

std::string EncodeFields(const Fields& fields);

// Passes over what it cannot read.
Fields DecodeFields(std::string_view text);

// 0 unless `field` is a number.
uint64_t AsNumber(const std::string& field);

}  // namespace remora::cli::capture
