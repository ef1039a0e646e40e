gnomon_tests(USES verify LINKS oracle)
