remora_test(shim_test remora_shim)
