gnomon_tests(USES quotient formats LINKS oracle)
