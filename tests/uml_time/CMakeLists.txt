gnomon_tests(USES verify)
target_sources(test_uml_time PRIVATE exploration.cpp firmware_generator.cpp generator.cpp interpreter.cpp)
