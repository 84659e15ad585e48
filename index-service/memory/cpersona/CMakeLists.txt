remora_library(remora_cpersona PUBLIC remora_transfer PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
