# The store's second engine, where there is a libpq.

set(KERNELFARM_POSTGRESQL AUTO CACHE STRING "Build `--database`: ON, OFF, or AUTO if libpq is found")

# Version 14 brought pipelines.
if(KERNELFARM_POSTGRESQL STREQUAL "AUTO")
  find_package(PostgreSQL 14)
elseif(KERNELFARM_POSTGRESQL)
  find_package(PostgreSQL 14 REQUIRED)
endif()

if(PostgreSQL_FOUND)
  set(store_folder "${PROJECT_SOURCE_DIR}/daemon/coordinator/store")
  kernelfarm_sources(engine_sources "${store_folder}/postgres")
  target_sources(kf_store PRIVATE ${engine_sources})
  target_include_directories(kf_store PRIVATE "${store_folder}")
  target_compile_definitions(kf_store PRIVATE KERNELFARM_HAS_POSTGRESQL)
  target_link_libraries(kf_store PRIVATE kf::platform PostgreSQL::PostgreSQL)
endif()
