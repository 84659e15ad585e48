// Reads and rewrites a memory's `source` and `metadata`, which are the caller's own JSON.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/storage/records.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::memory {

// Checks that `json` is JSON, and returns it compact, with no needless escapes. Empty means "{}".
absl::StatusOr<std::string> CompactJson(std::string_view field, std::string_view json);

bool IsCanonicalType(std::string_view type);

// Rewrites the known spellings of a source as {type: User|Agent|System, id, name}. Anything else is
// returned as it is: a type is never guessed.
std::string CanonicalSource(std::string_view json);

// {type, id, name}, without the name if there is none.
std::string MakeSource(std::string_view type, std::string_view id, std::optional<std::string_view> name);

// `source` with its name set.
std::string WithName(std::string_view source, std::string_view name);

// Fills in the memory's source id, speaker and conversation from its source and metadata.
void DeriveAttribution(storage::Memory& memory);

// Adds a string member to the JSON object `json`, unless it has that key, and returns whether it did. What is
// not an object is kept inside a new one, under "original".
bool AddMember(std::string& json, const std::string& key, std::string_view value);

// Removes the secrets from every key and string, and the strings whose keys say that they are secrets. What
// is not JSON is left for CompactJson to refuse.
void RemoveSecretsFromJson(std::string& json, text::SecretCounts& counts,
                           const text::KnownSecrets* known = nullptr);

// Some string members of a JSON object.
struct StringMembers {
  std::vector<std::string> values;    // One per key asked for; empty if absent, null or mistyped.
  std::vector<std::string> mistyped;  // The keys whose value is something other than a string.
};
StringMembers ReadStringMembers(std::string_view json, const std::vector<std::string>& keys);

}  // namespace remora::memory
