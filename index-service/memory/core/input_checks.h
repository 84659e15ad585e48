// Checks and cleans a caller's input before it is stored or searched for.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include "common/store/traits.h"

namespace remora::memory {

// Removes "[Memory from ...]" labels, which chat bridges put on recalled text, and trims the ends.
std::string Sanitise(std::string_view text);

// InvalidArgument if `text` has more than `limit` characters: text is kept whole or refused, never cut.
// `setting` is the one that raises the limit.
absl::Status CheckLength(std::string_view field, std::string_view text, int64_t limit,
                         std::string_view setting);

// Sanitises a memory's or an episode's text, and refuses it if it is then empty or too long.
absl::StatusOr<std::string> CleanBody(std::string_view field, std::string_view text, int64_t limit);

absl::Status RequireAgent(std::string_view agent);

// Refuses "@auto", which would otherwise become the name of a project.
absl::Status CheckProject(std::string_view project);

absl::Status CheckTimestamp(std::string_view field, std::string_view timestamp);

// Nullopt for an empty text.
absl::StatusOr<std::optional<absl::Time>> ReadTime(std::string_view field, std::string_view text);

// An empty kind is fine.
absl::Status CheckKind(std::string_view kind);

// Of the kind, tags, files and when: trims them, drops repeats, and refuses what cannot be stored.
absl::Status CleanLabels(Traits& traits);

// Refuses a period that ends before it starts.
absl::Status CheckValidity(const Validity& validity);

// CleanLabels, then CheckValidity.
absl::Status CleanTraits(Traits& traits);

// The id in "mem:7". InvalidArgument names `field`.
absl::StatusOr<int64_t> MemoryIdIn(std::string_view field, std::string_view ref);

}  // namespace remora::memory
