# `cpack` in the build folder makes a .deb. It needs dpkg-dev and file, to work out the libraries that it depends on.
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "repspace maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Train small neural networks and compare what they represent")
set(CPACK_PACKAGE_DESCRIPTION "Experiments are short Lua scripts that reproduce exactly.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The serial OpenBLAS is not safe to call from several threads.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-pthread, fonts-dejavu-core, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin")
include(CPack)
