remora_library(remora_consolidation PUBLIC remora_changes PRIVATE re2::re2 spdlog::spdlog)
