remora_library(remora_core
  PUBLIC remora_resident remora_secrets remora_statements
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
