# What only servers need, and a shim or a hook should not have to load.
remora_library(remora_serving
  PUBLIC remora_settings
  PRIVATE PkgConfig::microhttpd nlohmann_json::nlohmann_json spdlog::spdlog)
