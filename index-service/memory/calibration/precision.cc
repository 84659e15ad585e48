#include "index-service/memory/calibration/precision.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/utf8.h"
#include "index-service/memory/calibration/calibration.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/storage/tables/agent_settings.h"

namespace remora::memory {
namespace {

using storage::Connection;

struct Level {
  std::string_view name;
  double beta = 0;
};
constexpr std::array<Level, 3> kLevels = {{{"lenient", 0.5}, {"balanced", 1}, {"strict", 2}}};

std::optional<double> BetaNamed(std::string_view name) {
  const auto* const level = std::ranges::find(kLevels, name, &Level::name);
  return level == kLevels.end() ? std::nullopt : std::optional(level->beta);
}

absl::StatusOr<std::optional<double>> ChosenBeta(Connection& connection, std::string_view agent) {
  ASSIGN_OR_RETURN(const auto text, storage::AgentSettings(connection).Find(agent, storage::kBetaSetting));
  double beta = 0;
  const bool usable = text && absl::SimpleAtod(*text, &beta) && std::isfinite(beta) && beta > 0;
  return usable ? std::optional(beta) : std::nullopt;
}

// Each doubling of beta is one level, and `deep` is one level less.
search::Precision PrecisionFor(double beta, bool deep) {
  const double level = std::clamp(std::log2(beta), -1.0, 1.0);
  return {static_cast<float>(deep ? std::max(level - 1, -1.0) : level)};
}

}  // namespace

std::string_view PrecisionName(double beta) {
  const auto* const level = std::ranges::find(kLevels, beta, &Level::beta);
  return level == kLevels.end() ? "custom" : level->name;
}

double GlobalBeta(const Settings& settings) {
  return settings.fused_gate_beta > 0 ? settings.fused_gate_beta
                                      : BetaNamed(settings.recall_precision).value_or(1);
}

absl::StatusOr<std::optional<double>> GetPrecision(Core& core, const std::string& agent) {
  RETURN_IF_ERROR(RequireAgent(agent));
  return core.Read([&](Connection& snapshot) { return ChosenBeta(snapshot, agent); });
}

absl::StatusOr<std::optional<double>> SetPrecision(Core& core, const Call& call, const std::string& agent,
                                                   std::string_view name, double beta) {
  RETURN_IF_ERROR(RequireAgent(agent));
  const std::string level = absl::AsciiStrToLower(std::string(utf8::Trim(name)));
  const std::optional<double> chosen = beta > 0 ? beta : BetaNamed(level);
  if (!chosen && !level.empty()) return InvalidArgument("precision must be strict, balanced or lenient");
  RETURN_IF_ERROR(core.WriteOnce(call, [&](Connection& connection) {
    storage::AgentSettings settings(connection);
    return chosen ? settings.Put(agent, storage::kBetaSetting, fmt::format("{}", *chosen))
                  : settings.Delete(agent, storage::kBetaSetting);
  }));
  return chosen;
}

absl::StatusOr<GateSettings> GateSettingsFor(Connection& snapshot, const Core& core, std::string_view agent,
                                             storage::ModelId model, bool deep) {
  ASSIGN_OR_RETURN(const std::optional<double> beta, ChosenBeta(snapshot, agent));
  ASSIGN_OR_RETURN(const std::optional<Calibration> calibration, FindCalibration(snapshot, agent, model));
  GateSettings gate{.precision = PrecisionFor(beta.value_or(GlobalBeta(core.settings())), deep),
                    .min_similarity = core.min_similarity()};
  if (calibration && calibration->model == model) {
    gate.min_similarity = calibration->MinSimilarity(core.min_similarity());
    gate.calibrated = true;
  }
  return gate;
}

}  // namespace remora::memory
