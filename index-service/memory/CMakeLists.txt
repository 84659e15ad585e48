remora_library(remora_memory
  PUBLIC remora_storage remora_tasks remora_search remora_text remora_embed remora_common
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
