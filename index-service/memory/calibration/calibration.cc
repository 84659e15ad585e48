#include "index-service/memory/calibration/calibration.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <vector>

#include "index-service/storage/tables/agent_settings.h"

namespace remora::memory {
namespace {

constexpr std::string_view kCalibrationSetting = "calibration";

// A threshold is measured between memories, not between questions and their answers. It depends as much on
// how alike an agent's notes are as on the model, so it may move the gate only this far.
constexpr double kLargestShift = 0.05;

// A value that cannot be read counts as none.
absl::StatusOr<std::optional<Calibration>> Load(storage::Connection& connection, std::string_view agent) {
  ASSIGN_OR_RETURN(const auto text, storage::AgentSettings(connection).Find(agent, kCalibrationSetting));
  if (!text) return std::nullopt;
  const std::vector<std::string> fields = absl::StrSplit(*text, ' ');
  Calibration calibration;
  int64_t micros = 0;
  if (fields.size() != 4 || !absl::SimpleAtoi(fields[0], &calibration.model) ||
      !absl::SimpleAtoi(fields[1], &micros) || !absl::SimpleAtod(fields[2], &calibration.threshold) ||
      !absl::SimpleAtod(fields[3], &calibration.median)) {
    return std::nullopt;
  }
  calibration.measured = absl::FromUnixMicros(micros);
  return calibration;
}

}  // namespace

double Calibration::MinSimilarity(double configured) const {
  const double anchor = std::max(configured, median);
  return std::clamp(threshold, anchor - kLargestShift, anchor + kLargestShift);
}

absl::StatusOr<std::optional<Calibration>> FindCalibration(storage::Connection& connection,
                                                           std::string_view agent, storage::ModelId model) {
  ASSIGN_OR_RETURN(const std::optional<Calibration> own, Load(connection, agent));
  if (own && own->model == model) return own;
  ASSIGN_OR_RETURN(const std::optional<Calibration> shared, Load(connection, ""));
  if (shared && shared->model == model) return shared;
  return own ? own : shared;
}

absl::Status SaveCalibration(storage::Connection& connection, std::string_view agent,
                             const Calibration& calibration) {
  return storage::AgentSettings(connection)
      .Put(agent, kCalibrationSetting,
           fmt::format("{} {} {} {}", calibration.model, absl::ToUnixMicros(calibration.measured),
                       calibration.threshold, calibration.median));
}

}  // namespace remora::memory
