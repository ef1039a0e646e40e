# Static, because loading one more shared library would show in the time that a small design takes.
find_library(NAUTY_LIBRARY libnauty.a REQUIRED)
find_path(NAUTY_INCLUDE nausparse.h PATH_SUFFIXES nauty REQUIRED)
find_path(NAUTY_CONFIG_INCLUDE nauty.h PATH_SUFFIXES nauty REQUIRED)
gnomon_folder(USES product LINKS ${NAUTY_LIBRARY})
target_include_directories(gnomon_reductions SYSTEM PRIVATE ${NAUTY_INCLUDE} ${NAUTY_CONFIG_INCLUDE})
