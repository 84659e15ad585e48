remora_library(remora_recall PUBLIC remora_history remora_calibration PRIVATE spdlog::spdlog)
