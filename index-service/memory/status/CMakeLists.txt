remora_library(remora_status PUBLIC remora_core remora_sums PRIVATE nlohmann_json::nlohmann_json)
