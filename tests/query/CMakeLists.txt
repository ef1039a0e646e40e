gnomon_tests(USES formats)
