// A JSON or TOML text whose values can be changed while every other byte stays as it is.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/json/json.h"

namespace remora::cli::setup {

using client::Json;

// Keys from the top. A step into a JSON array is an index.
using KeyPath = std::vector<std::string>;

inline KeyPath Below(KeyPath path, std::string key) {
  path.push_back(std::move(key));
  return path;
}

// Each change is parsed again, and is refused unless the value at its path is all that differs. After a
// failure the document is not to be used.
class Document {
 public:
  virtual ~Document() = default;

  virtual const std::string& text() const = 0;

  virtual std::optional<Json> Get(const KeyPath& path) const = 0;
  // The value as it is written, if that is in one piece.
  virtual std::optional<std::string> Spelling(const KeyPath& path) const = 0;

  // Adds or replaces a value, in the layout of its neighbours. Missing objects on the way are added.
  // InvalidArgument: something other than an object is in the way.
  virtual absl::Status Set(const KeyPath& path, const Json& value) = 0;
  // Replaces a value with a Spelling.
  virtual absl::Status Respell(const KeyPath& path, const std::string& spelling) = 0;
  // Does nothing if there is no such value.
  virtual absl::Status Remove(const KeyPath& path) = 0;

 protected:
  static absl::Status Unsafe() {
    return absl::InternalError("it is laid out in a way that cannot be edited safely");
  }
};

// Comments and trailing commas are allowed, and a text with no value is an empty object.
// InvalidArgument names the line and the cause.
absl::StatusOr<std::unique_ptr<Document>> ParseJsonDocument(std::string text);

absl::StatusOr<std::unique_ptr<Document>> ParseTomlDocument(std::string text);

// JSON or TOML, by the name of `file`.
absl::StatusOr<std::unique_ptr<Document>> ParseDocument(const std::filesystem::path& file, std::string text);
// A missing file is an empty document.
absl::StatusOr<std::unique_ptr<Document>> ReadDocument(const std::filesystem::path& file);

}  // namespace remora::cli::setup
