# The library alone, for engines that build with CMake. Tests and examples build with meson.
cmake_minimum_required(VERSION 3.14...3.25)

file(STRINGS include/libsampler/base.h version_line REGEX "^#define SAMPLER_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(sampler VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(SAMPLER_JSON "Build sampler::json, which needs Jansson" OFF)
set(SAMPLER_INSTALL AUTO CACHE STRING "Install the library: ON, OFF or AUTO")
if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)

# A host that exports its own targets needs ours installed with them. Unless it asks for a full
# install, the headers go to a folder of their own, where they cannot replace the host's sampler.h.
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR})
if(NOT top_level AND SAMPLER_INSTALL STREQUAL "AUTO")
  set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/libsampler-${PROJECT_VERSION_MAJOR})
endif()

# These come after a host's own flags; src/base/strict_float.h says why.
if(MSVC)
  set(strict_float /fp:precise)
else()
  set(strict_float $<$<C_COMPILER_ID:GNU,Clang,AppleClang,IntelLLVM>:-fno-fast-math>)
endif()

function(sampler_add_library target alias)
  add_library(${target} ${ARGN})
  add_library(sampler::${alias} ALIAS ${target})
  # Our headers come first for our sources, and last, as a system folder, for the host's.
  target_include_directories(${target} BEFORE PRIVATE include src)
  target_include_directories(${target} SYSTEM INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${header_dir}>)
  target_compile_options(${target} PRIVATE ${strict_float})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${alias}
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    DEFINE_SYMBOL SAMPLER_BUILDING_SHARED
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(SAMPLER_INSTALL)
    install(TARGETS ${target} EXPORT sampler-targets)
  endif()
endfunction()

# Every C file under src/ is the core's, but for the JSON part.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/*.c)
set(json_sources ${core_sources})
list(FILTER core_sources EXCLUDE REGEX "^src/json/")
list(FILTER json_sources INCLUDE REGEX "^src/json/")

sampler_add_library(libsampler sampler ${core_sources})
# A host may have a library called `sampler` too, so only a full install gives our file that name.
if(top_level OR SAMPLER_INSTALL STREQUAL "ON")
  set_target_properties(libsampler PROPERTIES OUTPUT_NAME sampler)
endif()

if(SAMPLER_JSON)
  find_path(JANSSON_INCLUDE_DIR jansson.h)
  find_library(JANSSON_LIBRARY jansson)
  if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    message(FATAL_ERROR "SAMPLER_JSON is on, but Jansson was not found")
  endif()
  if(BUILD_SHARED_LIBS)
    # The core does not export its helpers.
    list(APPEND json_sources src/base/error.c src/base/json_escape.c src/base/memory.c
                             src/base/sized_struct.c src/base/utf8.c src/vocab/piece_format.c)
  endif()
  sampler_add_library(sampler-json json ${json_sources})
  target_include_directories(sampler-json SYSTEM PUBLIC "${JANSSON_INCLUDE_DIR}")
  target_link_libraries(sampler-json PUBLIC libsampler "${JANSSON_LIBRARY}")
endif()

if(SAMPLER_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sampler)
  write_basic_package_version_file(sampler-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(EXPORT sampler-targets NAMESPACE sampler:: FILE samplerConfig.cmake
          DESTINATION ${package_dir})
  install(FILES "${PROJECT_BINARY_DIR}/sampler-config-version.cmake"
          RENAME samplerConfigVersion.cmake DESTINATION ${package_dir})
  export(EXPORT sampler-targets NAMESPACE sampler:: FILE samplerConfig.cmake)
  install(DIRECTORY include/libsampler DESTINATION ${header_dir})
  install(FILES include/sampler.h include/sampler.hpp DESTINATION ${header_dir})
  if(SAMPLER_JSON)
    install(FILES include/sampler_json.h DESTINATION ${header_dir})
  endif()
endif()

# The .pc files find the prefix from their own place, so that an install can be moved.
function(sampler_install_pc name description requires)
  set(pc_dir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  file(RELATIVE_PATH to_headers "${pc_dir}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(src/packaging/package.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
if(SAMPLER_INSTALL AND header_dir STREQUAL CMAKE_INSTALL_INCLUDEDIR)
  sampler_install_pc(sampler "From logits to the next token, and knowing when to stop" "")
  if(SAMPLER_JSON)
    sampler_install_pc(sampler-json "libsampler settings from and to JSON" "sampler, jansson")
  endif()
endif()
