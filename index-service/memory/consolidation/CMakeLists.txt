remora_library(remora_consolidation PUBLIC remora_changes remora_claims PRIVATE spdlog::spdlog)
