gnomon_tests(USES product LINKS oracle)
