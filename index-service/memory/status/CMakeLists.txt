remora_library(remora_status PUBLIC remora_core PRIVATE nlohmann_json::nlohmann_json)
