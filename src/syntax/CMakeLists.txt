find_package(pugixml REQUIRED)
find_package(Iconv REQUIRED)
gnomon_folder(USES base LINKS pugixml::pugixml Iconv::Iconv)
