#include "cli/transcripts/fields.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace remora::cli::capture {

std::string EncodeFields(const Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields)
    absl::StrAppend(&text, name, "=", absl::Utf8SafeCEscape(value), "\n");
  return text;
}

Fields DecodeFields(std::string_view text) {
  Fields fields;
  for (const absl::string_view line : absl::StrSplit(std::string(text), '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> field = absl::StrSplit(line, absl::MaxSplits('=', 1));
    if (std::string value; absl::CUnescape(field.second, &value)) fields[field.first] = std::move(value);
  }
  return fields;
}

uint64_t AsNumber(const std::string& field) {
  uint64_t number = 0;
  return absl::SimpleAtoi(field, &number) ? number : 0;
}

}  // namespace remora::cli::capture
