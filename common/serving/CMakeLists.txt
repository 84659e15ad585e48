# For servers only. Shims and hooks do not link it, because its libraries would slow their start.
remora_library(remora_serving
  PUBLIC remora_settings
  PRIVATE PkgConfig::microhttpd nlohmann_json::nlohmann_json spdlog::spdlog)
