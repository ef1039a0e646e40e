# Static, so that a run which needs no BDD does not pay for loading them.
find_library(BUDDY_LIBRARY NAMES libbdd.a bdd REQUIRED)
gnomon_folder(USES backward LINKS ${BUDDY_LIBRARY})
