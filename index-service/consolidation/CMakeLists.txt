remora_library(remora_consolidation
  PUBLIC remora_memory remora_storage remora_common
  PRIVATE remora_search remora_text PkgConfig::re2 spdlog::spdlog)
