remora_library(remora_graph PUBLIC remora_core)
