remora_library(remora_resident PUBLIC remora_vectors remora_search PRIVATE spdlog::spdlog)
