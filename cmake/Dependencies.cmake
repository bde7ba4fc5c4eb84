# The libraries that the project rests on. scripts/packages.txt names their Debian packages.
find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

# Debian prefers the pthread build of OpenBLAS, which is twice as slow inside OpenMP regions.
list(APPEND CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(BLA_VENDOR OpenBLAS)
find_package(BLAS REQUIRED)

# GSL's own CBLAS is ten times slower than OpenBLAS and would capture the cblas_* calls.
find_package(GSL REQUIRED)
set_target_properties(GSL::gsl PROPERTIES INTERFACE_LINK_LIBRARIES BLAS::BLAS)

pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
