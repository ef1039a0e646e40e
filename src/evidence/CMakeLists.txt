find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
gnomon_folder(USES product query LINKS Boost::headers Eigen3::Eigen nlohmann_json::nlohmann_json)
