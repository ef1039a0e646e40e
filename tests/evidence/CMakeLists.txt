gnomon_tests(USES evidence formats verify LINKS oracle)
