remora_program(search_bench remora_search benchmark::benchmark)
