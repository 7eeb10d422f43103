# The library alone, for engines that build with CMake. Tests and examples build with meson.
cmake_minimum_required(VERSION 3.14...3.25)

file(STRINGS include/sampler/base.h version_line REGEX "^#define SAMPLER_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(sampler VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(SAMPLER_JSON "Build sampler::json, which needs Jansson" OFF)
option(SAMPLER_INSTALL "Install the library with its headers and package files" ${top_level})
if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)

function(sampler_add_library target alias)
  add_library(${target} ${ARGN})
  add_library(sampler::${alias} ALIAS ${target})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${alias}
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    DEFINE_SYMBOL SAMPLER_BUILDING_SHARED
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
  if(SAMPLER_INSTALL)
    install(TARGETS ${target} EXPORT sampler-targets)
  endif()
endfunction()

# Every C file under src/ is the core's, but for the JSON part.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/*.c)
set(json_sources ${core_sources})
list(FILTER core_sources EXCLUDE REGEX "^src/json/")
list(FILTER json_sources INCLUDE REGEX "^src/json/")

sampler_add_library(sampler sampler ${core_sources})

if(SAMPLER_JSON)
  find_path(JANSSON_INCLUDE_DIR jansson.h)
  find_library(JANSSON_LIBRARY jansson)
  if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    message(FATAL_ERROR "SAMPLER_JSON is on, but Jansson was not found")
  endif()
  if(BUILD_SHARED_LIBS)
    # The core does not export its error messages.
    list(APPEND json_sources src/base/error.c src/base/utf8.c)
  endif()
  sampler_add_library(sampler-json json ${json_sources})
  target_include_directories(sampler-json SYSTEM PUBLIC "${JANSSON_INCLUDE_DIR}")
  target_link_libraries(sampler-json PUBLIC sampler "${JANSSON_LIBRARY}")
endif()

if(SAMPLER_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sampler)
  write_basic_package_version_file(sampler-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(EXPORT sampler-targets NAMESPACE sampler:: FILE samplerConfig.cmake
          DESTINATION ${package_dir})
  install(FILES "${PROJECT_BINARY_DIR}/sampler-config-version.cmake"
          RENAME samplerConfigVersion.cmake DESTINATION ${package_dir})
  install(DIRECTORY include/sampler DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES include/sampler.h include/sampler.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  if(SAMPLER_JSON)
    install(FILES include/sampler_json.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endif()
