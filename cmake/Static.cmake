# Links the program against no shared library. The `static` preset includes this after project().

set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
set(OPENSSL_USE_STATIC_LIBS ON)

function(kernelfarm_link_statically)
  # Debian's CMake package of yaml-cpp knows only the shared library.
  set_target_properties(yaml::yaml PROPERTIES INTERFACE_LINK_LIBRARIES -lyaml-cpp)
  set_property(TARGET LibArchive::LibArchive APPEND PROPERTY
    INTERFACE_LINK_LIBRARIES acl bz2 lz4 lzma nettle z zstd)
  target_sources(kernelfarm PRIVATE daemon/common/platform/static/host_setup.cpp)
  target_link_options(kernelfarm PRIVATE -static)
  # libarchive's table of writers names xar, which we never write and which would bring in libxml2
  # and 30 MB of ICU.
  target_link_options(kernelfarm PRIVATE LINKER:--defsym=archive_write_set_format_xar=abort)
endfunction()

cmake_language(DEFER CALL kernelfarm_link_statically)
