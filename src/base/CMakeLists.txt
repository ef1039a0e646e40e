find_package(fmt REQUIRED)
gnomon_folder(LINKS fmt::fmt)
