find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
gnomon_folder(LINKS fmt::fmt Threads::Threads)
