// One run: each part goes to the model, and its lessons to the service.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cli/base/command.h"
#include "cli/distill/reader.h"
#include "remora/v1/distill.pb.h"

namespace remora::cli::distill {

using Part = v1::ListUnreadPartsResponse::Entry;

// "2026-03-01 14:05, conversation 9f2c…", printable.
std::string Describe(const Part& part);

// What is sent for `part`. Empty if it has been erased since it was listed.
absl::StatusOr<std::string> FetchPrompt(const Context& context, client::ServiceClient& client,
                                        const Part& part);

struct Report {
  struct Lesson {
    std::string ref;
    v1::KeepLessonsRequest::Lesson given;
  };

  int64_t read = 0;  // Parts. The others are left for the next run.
  int64_t run = 0;
  std::vector<Lesson> kept;
  std::map<std::string, int64_t> refused;  // By verdict.
  absl::Status fault;                      // The last one. Cancelled if the user stopped it.
};

// Shows its progress, and each lesson as it is kept. It passes over a part that fails, and gives up after
// three in a row.
Report ReadParts(const Context& context, client::ServiceClient& client, const Reader& reader,
                 std::span<const Part> parts);

}  // namespace remora::cli::distill
