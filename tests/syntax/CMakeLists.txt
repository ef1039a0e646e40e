gnomon_tests(USES syntax)
