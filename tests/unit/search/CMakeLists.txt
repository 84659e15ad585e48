remora_test(search_test remora_search remora_text PkgConfig::highway)
