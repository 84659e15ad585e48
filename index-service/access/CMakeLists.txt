remora_library(remora_access
  PUBLIC remora_common
  PRIVATE remora_embed PkgConfig::cjose nlohmann_json::nlohmann_json spdlog::spdlog)
