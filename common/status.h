// Errors are absl::Status everywhere. A message says what was wrong and what would work, and never quotes
// a memory's text, so any status may be logged.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace remora {

// Debian 12's absl::string_view is a type of its own, so the code uses std::string_view and {fmt}.
inline std::string_view Message(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

// A callable that builds a status of one code from a format string.
template <absl::StatusCode Code>
struct ErrorFactory {
  template <typename... Args>
  absl::Status operator()(fmt::format_string<Args...> format, Args&&... args) const {
    return absl::Status(Code, fmt::format(format, std::forward<Args>(args)...));
  }
};

inline constexpr ErrorFactory<absl::StatusCode::kAlreadyExists> AlreadyExists;
inline constexpr ErrorFactory<absl::StatusCode::kCancelled> Cancelled;
inline constexpr ErrorFactory<absl::StatusCode::kDataLoss> DataLoss;
inline constexpr ErrorFactory<absl::StatusCode::kDeadlineExceeded> DeadlineExceeded;
inline constexpr ErrorFactory<absl::StatusCode::kFailedPrecondition> FailedPrecondition;
inline constexpr ErrorFactory<absl::StatusCode::kInternal> Internal;
inline constexpr ErrorFactory<absl::StatusCode::kInvalidArgument> InvalidArgument;
inline constexpr ErrorFactory<absl::StatusCode::kNotFound> NotFound;
inline constexpr ErrorFactory<absl::StatusCode::kPermissionDenied> PermissionDenied;
inline constexpr ErrorFactory<absl::StatusCode::kResourceExhausted> ResourceExhausted;
inline constexpr ErrorFactory<absl::StatusCode::kUnauthenticated> Unauthenticated;
inline constexpr ErrorFactory<absl::StatusCode::kUnavailable> Unavailable;

// The same code, with "`context`: " before the message. OK stays OK.
inline absl::Status Annotate(const absl::Status& status, std::string_view context) {
  return status.ok() ? status : absl::Status(status.code(), fmt::format("{}: {}", context, Message(status)));
}

}  // namespace remora

#define REMORA_CONCAT_INNER(a, b) a##b
#define REMORA_CONCAT(a, b) REMORA_CONCAT_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names and declarations.
#define RETURN_IF_ERROR(...) REMORA_RETURN_IF_ERROR(REMORA_CONCAT(status_, __COUNTER__), __VA_ARGS__)
#define REMORA_RETURN_IF_ERROR(status, ...)                                 \
  do {                                                                      \
    if (::absl::Status status = (__VA_ARGS__); !status.ok()) return status; \
  } while (false)

#define ASSIGN_OR_RETURN(target, ...) \
  REMORA_ASSIGN_OR_RETURN(REMORA_CONCAT(result_, __COUNTER__), target, __VA_ARGS__)
#define REMORA_ASSIGN_OR_RETURN(result, target, ...)   \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
