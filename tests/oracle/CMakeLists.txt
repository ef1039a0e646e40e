# A library for other tests: a region-graph checker, and random networks and formulas.
add_library(oracle STATIC generator.cpp oracle.cpp regions.cpp)
target_include_directories(oracle PUBLIC ..)
target_link_libraries(oracle PUBLIC gnomon_product gnomon_query)
