// Finds the local model and fetches it from a Hugging Face hub.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "embed-client/embedder.h"
#include "embed-client/stop_signal.h"

namespace remora::embed {

struct PinnedFile {
  std::string path;  // Inside the model's folder.
  int64_t size = 0;
  std::string sha256;  // In lower-case hexadecimal.
};

struct ModelSource {
  std::string name;
  std::filesystem::path folder;
  std::string url;                // A file's address is this, a slash and its path.
  std::vector<PinnedFile> files;  // None if the folder is the user's own, which is never written.
};

// InvalidArgument unless `options.local_model` is an absolute path or a hub model with pinned checksums.
absl::StatusOr<ModelSource> LocateModel(const EmbedderOptions& options);

// Whether every file is in place at its full size. Reads none of them.
bool IsFetched(const ModelSource& source);

// Checks every file against its checksum and downloads those that are missing or damaged. A file gets its
// name only once verified; until then it is PATH.part, from which a later call resumes. Of several processes
// one downloads while the others wait. `progress` receives bytes done and bytes in all, if anything is to do.
absl::Status Fetch(const ModelSource& source, absl::FunctionRef<void(int64_t, int64_t)> progress,
                   const StopSignal& stop);

}  // namespace remora::embed
