remora_library(remora_health
  PUBLIC remora_changes remora_calibration remora_status
  PRIVATE nlohmann_json::nlohmann_json)
