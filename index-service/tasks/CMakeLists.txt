remora_library(remora_tasks PUBLIC remora_storage remora_common PRIVATE spdlog::spdlog)
