gnomon_tests(USES lts)
