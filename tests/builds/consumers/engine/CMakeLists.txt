# An engine with a `sampler` target, a sampler.h and a SAMPLER_H of its own. It exports its targets,
# and user/ is a program that finds them installed.
cmake_minimum_required(VERSION 3.14)
project(engine C)
include_directories(own)

add_subdirectory(${FROM_FOLDER} libsampler)

add_library(sampler STATIC sampler.c)
target_link_libraries(sampler PUBLIC sampler::sampler)
add_executable(golden golden.c)
target_link_libraries(golden PRIVATE sampler::sampler)

install(TARGETS sampler EXPORT engine-targets)
install(FILES own/sampler.h DESTINATION include)
install(EXPORT engine-targets NAMESPACE engine:: FILE engineConfig.cmake DESTINATION lib/cmake/engine)
export(EXPORT engine-targets FILE engineConfig.cmake)
