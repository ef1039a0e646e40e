gnomon_tests(USES formats verify)
