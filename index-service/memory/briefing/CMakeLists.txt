remora_library(remora_briefing PUBLIC remora_recall PRIVATE PkgConfig::re2 spdlog::spdlog)
