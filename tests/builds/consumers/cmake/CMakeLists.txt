cmake_minimum_required(VERSION 3.14)
project(consumer C CXX)
set(CMAKE_CXX_STANDARD 17)

set(library sampler::sampler)
if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(sampler GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(sampler)
  set(library sampler) # the plain name works where the host has no use for it
else()
  find_package(sampler 0.1 REQUIRED)
endif()

add_executable(generate generate.c)
add_executable(stream stream.cpp)
target_link_libraries(generate PRIVATE ${library})
target_link_libraries(stream PRIVATE sampler::sampler)
