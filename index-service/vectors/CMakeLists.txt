remora_library(remora_vectors PUBLIC remora_tasks remora_embed remora_text PRIVATE spdlog::spdlog)
