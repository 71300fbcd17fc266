find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# The benchmark harness. It is bound to no CUDA runtime: a program links it together with `texfft`.
file(GLOB sources CONFIGURE_DEPENDS
  arrays/*.cpp contenders/*.cpp counters/*.cpp harness/*.cpp record/*.cpp suites/*.cpp scaling/*.cpp survey/*.cpp tune/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
file(GLOB kernels CONFIGURE_DEPENDS device/*.cuh)
add_library(texfft_perf STATIC ${sources} ../dropin/request.cpp) # to read the layouts that it records
texfft_embed(texfft_perf perf_headers ${kernels})
target_include_directories(texfft_perf PUBLIC ${PROJECT_BINARY_DIR}/include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(texfft_perf SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(texfft_perf PUBLIC nlohmann_json::nlohmann_json PRIVATE CUDA::cufft ${CMAKE_DL_LIBS}
                      $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt>) # a wheel must not need libfmt
# CUPTI is loaded only for `--counters`, so nothing links it.
if(TARGET CUDA::cupti)
  set_source_files_properties(counters/cupti.cpp PROPERTIES
    INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>"
    COMPILE_DEFINITIONS "TEXFFT_CUPTI=\"$<TARGET_FILE:CUDA::cupti>\"")
endif()
# Only the references, the host's input and the fit do enough work to repay the optimiser's time.
target_compile_options(texfft_perf PRIVATE -O1)
set_source_files_properties(arrays/data.cpp arrays/exact.cpp survey/fit.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-Wno-psabi" SKIP_PRECOMPILE_HEADERS ON)
texfft_precompile(texfft_perf)

add_custom_target(texfft_commit
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.hpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake
  BYPRODUCTS commit.hpp
  VERBATIM)
add_dependencies(texfft_perf texfft_commit)

if(TARGET texfft_mpi_objects)
  add_subdirectory(scaling/mpi)
endif()
