# What is installed beside the targets: the CMake package, pkg-config files and the manual.
# `cpack` in the build folder packs it all as a tarball, and `cpack -G DEB` as a Debian package.
include(CMakePackageConfigHelpers)

# The shared libraries link their dependencies privately, so the exported targets are the package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pcebench)
install(EXPORT pcebench NAMESPACE pcebench:: DESTINATION ${package_folder}
        FILE pcebenchConfig.cmake)
write_basic_package_version_file(pcebenchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pcebenchConfigVersion.cmake DESTINATION ${package_folder})

# Paths in a .pc file start from the file's own folder, so an installation can be moved.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(pcebench_pkg_config name libraries)
  file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@headers@

Name: @name@
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} @libraries@
]])
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
pcebench_pkg_config(pcebench "-lpcebench_study -lpcebench_model -lpcebench_pce")
pcebench_pkg_config(pcebench-pce -lpcebench_pce)
pcebench_pkg_config(pcebench-model -lpcebench_model)

install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC OPTIONAL)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pcebench project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-openmp, gnuplot-nox, fonts-dejavu-core")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/(build[^/]*|results)/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
