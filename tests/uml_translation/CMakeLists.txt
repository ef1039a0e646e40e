gnomon_tests(USES verify)
