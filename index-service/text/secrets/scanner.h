// Runs the rules over a text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/text/secrets/secrets.h"

namespace remora::text {

struct Secret {
  std::string_view text;  // A view into what was searched.
  std::string_view kind;
};

// In order of their starts. They may overlap. Thread-safe.
std::vector<Secret> FindSecrets(std::string_view text);

// Replaces and counts `secrets`, which are views into `text` in order of their starts. Those that overlap
// count as the first of them. Returns whether there were any.
bool Redact(std::span<const Secret> secrets, std::string& text, SecretCounts& counts);

}  // namespace remora::text
