remora_library(remora_consolidation PUBLIC remora_changes PRIVATE PkgConfig::re2 spdlog::spdlog)
