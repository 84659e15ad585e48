#pragma once

#include <absl/status/status.h>

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "cli/capture/report.h"
#include "client/project/exclusions.h"
#include "client/service_client.h"

namespace remora::v1 {
class Notices;
}  // namespace remora::v1

namespace remora::cli::capture {

enum class Occasion : uint8_t {
  kNamed,    // The user has named a file, which may be an old copy.
  kHistory,  // These two read the editors' own files.
  kHook,
};

struct ImportOptions {
  std::string agent;
  std::optional<std::string> project;  // In place of the one that would be found.
  bool dry_run = false;
  Occasion occasion = Occasion::kNamed;
  std::function<void(double share)> progress;  // Optional.
};

// One import: its connection, its choices, and what it has done so far. It connects on first use.
class Session {
 public:
  Session(const Settings& settings, ImportOptions options);

  absl::Status Call(std::string_view method, const proto::pb::Message& request, proto::pb::Message& response);
  // Whether the last call failed for a reason that is not its own, so that the next would too.
  bool service_failed() const { return service_failed_; }

  void SpeakFor(std::string_view editor, std::string_view conversation = "") {
    client_.SpeakFor(editor, conversation);
  }
  void Heed(const v1::Notices& notices);

  // If the checkout in `folder` has or once had the id `project`: tells the service about it, and returns its
  // id of today. Otherwise returns `project`.
  std::string Identify(const std::string& project, const std::filesystem::path& folder,
                       absl::Time as_of = absl::InfiniteFuture());

  // Progress is counted in any unit, through one part after another.
  void Expect(uint64_t total) { total_ = total; }
  void Reached(uint64_t in_part) const;
  void FinishPart(uint64_t size);

  const Settings& settings() const { return settings_; }
  const ImportOptions& options() const { return options_; }
  const Exclusions& exclusions() const { return exclusions_; }
  Report& report() { return report_; }

  struct NoteAuthor {
    std::string conversation;
    bool scripted = false;
  };
  // Who last wrote each of an editor's own notes, as far as this import's transcripts tell. By file.
  std::map<std::string, NoteAuthor>& note_authors() { return note_authors_; }

 private:
  const Settings settings_;
  const ImportOptions options_;
  const Exclusions exclusions_;
  client::ServiceClient client_;
  Report report_;
  std::map<std::string, NoteAuthor> note_authors_;
  bool service_failed_ = false;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

// InvalidArgument, for a file that holds no record that any reader knows.
absl::Status UnknownFormatError();

// PermissionDenied, saying which setting keeps `name` out.
absl::Status ExcludedError(std::string_view name);

}  // namespace remora::cli::capture
