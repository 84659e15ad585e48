#include "tests/support/status_checks.h"

namespace remora::testing {

::testing::AssertionResult IsOk(const absl::Status& status) {
  if (status.ok()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << status;
}

::testing::AssertionResult IsError(const absl::Status& status, absl::StatusCode code, std::string_view part) {
  if (status.code() == code && Message(status).find(part) != std::string_view::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "wanted " << code << " mentioning \"" << part << "\", got " << status;
}

}  // namespace remora::testing
