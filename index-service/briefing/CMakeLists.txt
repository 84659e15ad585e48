remora_library(remora_briefing PUBLIC remora_memory PRIVATE remora_text PkgConfig::re2 spdlog::spdlog)
