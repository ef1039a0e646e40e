gnomon_tests(USES dbm)
