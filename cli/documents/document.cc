#include "cli/documents/document.h"

#include "cli/documents/text.h"
#include "cli/documents/user_file.h"
#include "common/status.h"

namespace remora::cli::setup {

absl::StatusOr<std::unique_ptr<Document>> ParseDocument(const fs::path& file, std::string text) {
  return file.extension() == ".toml" ? ParseTomlDocument(std::move(text))
                                     : ParseJsonDocument(std::move(text));
}

absl::StatusOr<std::unique_ptr<Document>> ReadDocument(const fs::path& file) {
  ASSIGN_OR_RETURN(const Contents contents, ReadContents(file));
  ASSIGN_OR_RETURN(Text text, Decode(contents.value_or("")));
  return ParseDocument(file, std::move(text.content));
}

}  // namespace remora::cli::setup
