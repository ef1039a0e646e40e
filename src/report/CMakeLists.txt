find_package(nlohmann_json REQUIRED)
gnomon_folder(USES evidence LINKS nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GNOMON_VERSION="${PROJECT_VERSION}")
target_compile_options(gnomon_report PRIVATE -Wno-shadow)
