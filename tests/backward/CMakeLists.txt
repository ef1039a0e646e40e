gnomon_tests(USES backward formats LINKS oracle)
