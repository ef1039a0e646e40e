find_package(PkgConfig REQUIRED)
# Debian's CMake package for libzip names programs that it does not install.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)
gnomon_folder(USES query LINKS PkgConfig::libzip)
