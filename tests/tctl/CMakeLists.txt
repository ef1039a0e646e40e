gnomon_tests(USES tctl evidence LINKS oracle)
