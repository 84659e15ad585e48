remora_test(fuzz_test remora_fuzz)
