gnomon_tests(USES verify)
target_sources(test_uml_time PRIVATE exploration.cpp generator.cpp interpreter.cpp)
