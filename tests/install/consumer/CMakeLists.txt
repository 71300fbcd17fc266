# A project that uses an installed texfft. Each source file becomes a program.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(texfft 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)

set(CMAKE_CXX_STANDARD 17)

# As some toolchains do by default, which shows every library that the package asks for.
add_link_options(LINKER:--no-as-needed)

file(GLOB sources *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE texfft::texfft)
endforeach()

if(texfft_mpi_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/mpi)
  add_executable(ranks mpi/ranks.cpp)
  target_link_libraries(ranks PRIVATE texfft::mpi)
endif()
