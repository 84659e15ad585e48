#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <string>

#include "cli/base/command.h"
#include "cli/hooks/event.h"
#include "client/project/project.h"
#include "client/service_client.h"

namespace remora::v1 {
class InjectRequest;
}  // namespace remora::v1

namespace remora::cli::hooks {

struct Response {
  std::string text;      // For the model.
  std::string notice;    // For the user.
  std::string question;  // Why the user is to be asked before the tool runs.
  absl::Status fault;    // The first thing that went wrong. There may be text all the same.
  bool reached_service = false;
};

// All that can be done for `event` while config.toml is broken. `settings` were loaded without that file.
absl::Status DeferCapture(const Settings& settings, const Event& event);

// Does what one event calls for: it spools the transcript, and asks the service what to inject.
class Responder {
 public:
  // `event` must outlive this.
  Responder(const Settings& settings, const Event& event);

  // Call once. It spends only a part of `time_left` on waiting by choice, but may block for longer.
  Response Respond(absl::Duration time_left);

 private:
  void Identify(absl::Duration time_left);
  void Brief(absl::Duration time_left);
  void Recall();
  void Warn();
  void RecallFix();
  void AskForSummary();
  void AnnounceCompaction();
  void SpoolTranscript();

  v1::InjectRequest Request(const char* event) const;
  void AddWorkplace(v1::InjectRequest& request) const;
  void AddChangedFiles(v1::InjectRequest& request) const;
  void AddPersona(v1::InjectRequest& request);
  void Inject(const v1::InjectRequest& request);

  const Context context_;
  const Event& event_;
  const std::filesystem::path folder_;  // That the project is taken from.
  const Project project_;
  client::ServiceClient client_;
  Response response_;
};

}  // namespace remora::cli::hooks
