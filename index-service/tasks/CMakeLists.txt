remora_library(remora_tasks PUBLIC remora_tables PRIVATE spdlog::spdlog)
