remora_library(remora_cpersona PUBLIC remora_memory remora_common PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
