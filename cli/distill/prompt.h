// What the model is asked, and how its reply is read.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>

namespace remora::v1 {
class KeepLessonsRequest;
class ReadPartResponse;
}  // namespace remora::v1

namespace remora::cli::distill {

// All that goes to the program's standard input.
std::string PromptFor(const v1::ReadPartResponse& part);

// Adds the reply's lessons to `request`, even bad ones, which are the service's to judge. The JSON may be
// fenced, or have remarks around it. InvalidArgument: it has no list of lessons, or far too long a one.
absl::Status ReadLessons(std::string_view reply, v1::KeepLessonsRequest& request);

}  // namespace remora::cli::distill
