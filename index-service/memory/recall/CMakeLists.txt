remora_library(remora_recall PUBLIC remora_changes remora_calibration PRIVATE spdlog::spdlog)
