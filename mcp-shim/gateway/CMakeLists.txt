remora_library(remora_gateway PUBLIC remora_shim remora_serving spdlog::spdlog)
remora_program(remora-gateway remora_gateway)
