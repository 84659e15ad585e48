// What is done to a caller's input before it is stored, and what is refused.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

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

}  // namespace remora::memory
