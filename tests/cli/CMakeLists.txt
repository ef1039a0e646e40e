gnomon_tests(USES cli)

