#include "common/serving/logging.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "common/os/file.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora {
namespace {

class QuotedMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const std::string quoted =
        nlohmann::json(utf8::Repair({entry.payload.data(), entry.payload.size()})).dump();
    out.append(quoted.data(), quoted.data() + quoted.size());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<QuotedMessage>(); }
};

std::unique_ptr<spdlog::formatter> JsonLines() {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<QuotedMessage>('*').set_pattern(
      R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","program":"%n","pid":%P,"message":%*})");
  return formatter;
}

}  // namespace

std::filesystem::path StartLogging(std::string_view program, const Settings& settings, bool also_stderr) {
  constexpr size_t kFileBytes = size_t{5} << 20U;
  constexpr size_t kOlderFiles = 3;
  std::filesystem::path path = settings.home / "logs" / fmt::format("{}.log", program);
  const auto logger = std::make_shared<spdlog::logger>(std::string(program));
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
  if (settings.log_format == "json") logger->set_formatter(JsonLines());
  logger->set_level(spdlog::level::from_str(settings.log_level));
  logger->flush_on(spdlog::level::debug);
  spdlog::set_default_logger(logger);
  if (opened.ok()) return path;
  spdlog::warn("there will be no log file: {}", Message(opened));
  return {};
}

}  // namespace remora
