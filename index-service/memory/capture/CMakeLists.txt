remora_library(remora_capture PUBLIC remora_changes PRIVATE remora_consolidation re2::re2 spdlog::spdlog)
