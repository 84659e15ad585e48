remora_program(encoder_bench remora_embed benchmark::benchmark)
