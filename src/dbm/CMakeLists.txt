find_package(hwy REQUIRED)
gnomon_folder(USES base)
# Only Highway's headers: loading its library would cost more than a small design does.
target_include_directories(gnomon_dbm SYSTEM PRIVATE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
