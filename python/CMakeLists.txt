if(Python3_EXECUTABLE AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Links the package's Python files into `folder`/texfft, so that it can be imported from the build tree.
function(texfft_link_package folder)
  set(sources ${PROJECT_SOURCE_DIR}/python)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/texfft/*.py)
  file(MAKE_DIRECTORY ${folder}/texfft/torch)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${sources}/${file} ${folder}/${file} SYMBOLIC)
  endforeach()
endfunction()

# A module keeps its copy of the CUDA runtime to itself, apart from CuPy's and PyTorch's.
function(texfft_module name)
  nanobind_add_module(${name} NB_SUPPRESS_WARNINGS ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY texfft INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} DESTINATION texfft COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

texfft_link_package(${CMAKE_CURRENT_BINARY_DIR})
texfft_module(_core extension/core.cpp extension/job.cpp extension/problems.cpp
              extension/spectral.cpp extension/view.cpp extension/causal.cpp)
target_compile_definitions(_core PRIVATE TEXFFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE texfft)

# For `python -m texfft run`.
if(TARGET texfft_dropin)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/dropin ${CMAKE_CURRENT_BINARY_DIR}/texfft/dropin SYMBOLIC)
  install(TARGETS texfft_dropin LIBRARY DESTINATION texfft/dropin COMPONENT python EXCLUDE_FROM_ALL NAMELINK_SKIP)
endif()

find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
if(NOT (fmt_FOUND AND nlohmann_json_FOUND AND TARGET CUDA::cufft))
  message(WARNING "texfft.bench is left out, since it needs fmt, nlohmann/json and cuFFT")
  return()
endif()
if(NOT TARGET texfft_perf)
  add_subdirectory(../perf perf)
endif()
texfft_module(_bench extension/bench.cpp)
target_link_libraries(_bench PRIVATE texfft_perf texfft)
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL SHARED_LIBRARY)
  install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt DESTINATION texfft COMPONENT python EXCLUDE_FROM_ALL)
endif()
