// The certificates and keys that the settings name.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>

#include "common/settings/settings.h"

namespace remora {

// Text in PEM, from the file that `setting` names; empty if it names none.
absl::StatusOr<std::string> ReadPem(std::string_view setting, const std::filesystem::path& path);

struct KeyPair {
  std::string certificates;
  std::string key;
};

// Nullopt if none is set. InvalidArgument: only the certificate or the key is set, or they do not match.
absl::StatusOr<std::optional<KeyPair>> ServerKeyPair(const Settings& settings);
absl::StatusOr<std::optional<KeyPair>> ClientKeyPair(const Settings& settings);

}  // namespace remora
