#include "cli/distill/run.h"

#include <cstdio>

#include "cli/base/terminal.h"
#include "cli/distill/prompt.h"
#include "client/service_client.h"
#include "common/local_time.h"
#include "common/status.h"

namespace remora::cli::distill {
namespace {

constexpr int kMostFailuresInARow = 3;

void PrintLesson(const Report::Lesson& lesson) {
  fmt::print("  {}  {}: {}\n", lesson.ref, lesson.given.kind(), PrintableLine(lesson.given.content()));
  if (!lesson.given.when().empty()) fmt::print("      when: {}\n", PrintableLine(lesson.given.when()));
  fmt::print("      from: \"{}\"\n", PrintableLine(lesson.given.quote()));
  std::fflush(stdout);
}

absl::Status Keep(const Context& context, client::ServiceClient& client, const Part& part,
                  v1::KeepLessonsRequest& request, Report& report) {
  request.set_agent_id(context.agent());
  *request.mutable_part() = part.part();
  request.set_run(report.run);
  v1::KeepLessonsResponse response;
  RETURN_IF_ERROR(client.Call(proto::Method("KeepLessons"), request, response));
  report.run = response.run();
  for (int i = 0; i < std::min(response.outcomes_size(), request.lessons_size()); ++i) {
    if (!response.outcomes(i).has_ref()) {
      ++report.refused[response.outcomes(i).verdict()];
      continue;
    }
    report.kept.push_back({response.outcomes(i).ref(), request.lessons(i)});
    if (!context.json) PrintLesson(report.kept.back());
  }
  return absl::OkStatus();
}

absl::Status AskForLessons(const Reader& reader, std::string_view prompt, v1::KeepLessonsRequest& request) {
  if (prompt.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string reply, reader.Ask(prompt));
  return ReadLessons(reply, request);
}

// Fails with what ends the run.
absl::Status ReadEach(const Context& context, client::ServiceClient& client, const Reader& reader,
                      std::span<const Part> parts, Report& report) {
  int failures = 0;
  size_t number = 0;
  for (const Part& part : parts) {
    fmt::print(stderr, "[{}/{}] {}\n", ++number, parts.size(), Describe(part));
    ASSIGN_OR_RETURN(const std::string prompt, FetchPrompt(context, client, part));
    v1::KeepLessonsRequest request;
    if (absl::Status asked = AskForLessons(reader, prompt, request); !asked.ok()) {
      if (absl::IsCancelled(asked) || ++failures == kMostFailuresInARow || number == parts.size())
        return asked;
      fmt::print(stderr, "  Left for the next run: {}\n", PrintableLine(Message(asked)));
      report.fault = std::move(asked);
      continue;
    }
    RETURN_IF_ERROR(Keep(context, client, part, request, report));
    failures = 0;
    ++report.read;
  }
  return report.fault;
}

}  // namespace

std::string Describe(const Part& part) {
  return fmt::format("{}, conversation {}", ShownLocally(part.time()),
                     PrintableLine(part.part().conversation()));
}

absl::StatusOr<std::string> FetchPrompt(const Context& context, client::ServiceClient& client,
                                        const Part& part) {
  v1::ReadPartRequest request;
  request.set_agent_id(context.agent());
  *request.mutable_part() = part.part();
  v1::ReadPartResponse response;
  RETURN_IF_ERROR(client.Call(proto::Method("ReadPart"), request, response));
  return response.turns().empty() ? "" : PromptFor(response);
}

Report ReadParts(const Context& context, client::ServiceClient& client, const Reader& reader,
                 std::span<const Part> parts) {
  Report report;
  report.fault = ReadEach(context, client, reader, parts, report);
  return report;
}

}  // namespace remora::cli::distill
