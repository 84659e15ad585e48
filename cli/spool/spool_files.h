// The spools' files, for the hooks' side and the worker's. All are in `<home>/spool/`.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <vector>

#include "cli/spool/spool.h"
#include "cli/transcripts/fields.h"

namespace remora::cli::capture {

// An entry is SPOOL-HASH.fresh. The worker renames it before it reads it, so that what it later removes is
// never a hook's newer one.
inline constexpr std::string_view kFreshEntry = ".fresh";
inline constexpr std::string_view kTakenEntry = ".begun";
// One that is in no spool yet, because config.toml was broken.
inline constexpr std::string_view kDeferredEntry = ".deferred";

std::filesystem::path SpoolFolder(const Settings& settings);

// Stands for the setting DATABASE_URL, which may hold a password. Empty if that is.
std::string DatabaseDigest(const Settings& settings);

// Names the spool of the store that `settings` reach, with this digest in place of their DATABASE_URL.
std::string SpoolName(const Settings& settings, std::string_view database_digest);

// The entries with this extension in the spool of `settings`, by name.
std::vector<std::filesystem::path> SpoolFiles(const Settings& settings, std::string_view extension);

Fields FieldsOf(const SpoolEntry& entry);
SpoolEntry EntryOf(Fields fields);
// DataLoss: it names no transcript.
absl::StatusOr<Fields> ReadSpoolFile(const std::filesystem::path& file);

// As Spool, into the spool called `spool`.
absl::Status PutInSpool(const std::string& spool, const Settings& settings, const SpoolEntry& entry);

// The lock that the spool's one worker holds; nullopt if somebody has it.
absl::StatusOr<std::optional<File>> LockSpool(const Settings& settings);

}  // namespace remora::cli::capture
