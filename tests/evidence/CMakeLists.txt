gnomon_tests(USES evidence formats verify LINKS oracle)
gnomon_program_tests()
