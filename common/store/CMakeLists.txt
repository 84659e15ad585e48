remora_library(remora_store PUBLIC remora_os)
