// GoogleTest checks for absl::Status, which Debian 12's Abseil does not ship.
#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "common/status.h"

namespace remora::testing {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

::testing::AssertionResult IsOk(const absl::Status& status);
::testing::AssertionResult IsError(const absl::Status& status, absl::StatusCode code, std::string_view part);

}  // namespace remora::testing

#define ASSERT_OK(result) ASSERT_TRUE(::remora::testing::IsOk(::remora::testing::StatusOf(result)))
#define EXPECT_OK(result) EXPECT_TRUE(::remora::testing::IsOk(::remora::testing::StatusOf(result)))

// EXPECT_ERROR(Parse("x"), kInvalidArgument, "part of the message")
#define EXPECT_ERROR(result, code, part) \
  EXPECT_TRUE(::remora::testing::IsError(::remora::testing::StatusOf(result), ::absl::StatusCode::code, part))

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSERT_OK_AND_ASSIGN(target, ...) \
  REMORA_ASSERT_OK_AND_ASSIGN(REMORA_CONCAT(result_, __LINE__), target, __VA_ARGS__)
#define REMORA_ASSERT_OK_AND_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                           \
  ASSERT_OK(result);                                     \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
