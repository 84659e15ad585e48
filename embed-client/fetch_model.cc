#include "embed-client/fetch_model.h"

#include "common/status.h"
#include "embed-client/hub.h"
#include "embed-client/local_model.h"

namespace remora::embed {

absl::Status FetchAndCheckModel(const EmbedderOptions& options, ModelRole role,
                                absl::FunctionRef<void(int64_t, int64_t)> progress) {
  ASSIGN_OR_RETURN(const ModelSource source, LocateModel(options, role));
  if (std::error_code error; source.files.empty() && !std::filesystem::is_directory(source.folder, error)) {
    return NotFound("{} names {}, which is not a folder", SettingFor(role), source.folder.string());
  }
  RETURN_IF_ERROR(Fetch(source, progress, StopSignal()));
  return LoadModel(source).status();
}

}  // namespace remora::embed
