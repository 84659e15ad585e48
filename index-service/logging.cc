#include "index-service/logging.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "common/file.h"
#include "common/status.h"

namespace remora {

std::filesystem::path StartLogging(const Settings& settings, bool also_stderr) {
  constexpr size_t kFileBytes = size_t{5} << 20U;
  constexpr size_t kOlderFiles = 3;
  std::filesystem::path path = settings.home / "logs" / "remora-index.log";
  const auto logger = std::make_shared<spdlog::logger>("remora");
  if (also_stderr) logger->sinks().push_back(std::make_shared<spdlog::sinks::stderr_sink_mt>());
  absl::Status opened = CreatePrivateFolders(path.parent_path());
  try {
    logger->sinks().push_back(
        std::make_shared<spdlog::sinks::rotating_file_sink_mt>(path, kFileBytes, kOlderFiles));
  } catch (const spdlog::spdlog_ex& error) {
    opened.Update(absl::FailedPreconditionError(error.what()));
  }
  // The process id tells apart the services of several stores in one home.
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ [%P] %l: %v", spdlog::pattern_time_type::utc);
  logger->set_level(spdlog::level::from_str(settings.log_level));
  logger->flush_on(spdlog::level::debug);
  spdlog::set_default_logger(logger);
  if (opened.ok()) return path;
  spdlog::warn("there will be no log file: {}", Message(opened));
  return {};
}

}  // namespace remora
