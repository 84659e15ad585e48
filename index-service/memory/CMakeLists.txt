remora_library(remora_memory
  PUBLIC remora_storage remora_tasks remora_search remora_embed remora_common
  PRIVATE remora_text nlohmann_json::nlohmann_json spdlog::spdlog)
