gnomon_tests(USES zones evidence)
