#include "tests/unit/embed-client/recordings.h"

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "common/settings/model_catalogue.h"
#include "common/status.h"

namespace remora::embed {

absl::StatusOr<EmbedderOptions> OptionsForRealModel(const std::string& model) {
  const char* models =
      std::getenv("REMORA_TEST_MODELS");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
  if (models == nullptr)
    return NotFound("set REMORA_TEST_MODELS to a models folder, or run scripts/test, which does");
  const CatalogueModel* known = FindModel(model);
  if (known == nullptr || !AreInPlace(known->files, FolderOf(*known, models))) {
    return NotFound("{} is missing from {}; scripts/test fetches it", model, models);
  }
  EmbedderOptions options{
      .mode = Mode::kLocal, .models_folder = models, .hub_url = "no hub", .cache_size = 0};
  (known->role == ModelRole::kReranker ? options.rerank_model : options.local_model) = model;
  return options;
}

std::vector<nlohmann::json> ReadRecording(std::string_view model) {
  std::vector<nlohmann::json> lines;
  std::ifstream file(fmt::format("{}/{}.jsonl", REMORA_RECORDINGS, model));
  for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
  return lines;
}

std::string Repeated(const std::string& text, int times) {
  std::string whole;
  for (int i = 0; i < times; ++i) whole += text;
  return whole;
}

}  // namespace remora::embed
