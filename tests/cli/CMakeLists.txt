gnomon_tests(USES cli)
gnomon_program_tests()
