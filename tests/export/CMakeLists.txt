gnomon_tests(USES verify quotient LINKS oracle)
