# What `cmake --install` and `cpack` deliver.

include(GNUInstallDirs)

install(TARGETS kernelfarm)
install(FILES README.md LICENSE protocol/openapi.yaml TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY deploy/powershell DESTINATION "${CMAKE_INSTALL_DATADIR}/kernelfarm")

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  include(cmake/Debian.cmake)
endif()
include(CPack)
