if(Python3_EXECUTABLE AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Links the package's Python files into `folder`/texfft, so that it can be imported from the build tree.
function(texfft_link_package folder)
  set(sources ${PROJECT_SOURCE_DIR}/python)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/texfft/*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH package)
    file(MAKE_DIRECTORY ${folder}/${package})
    file(CREATE_LINK ${sources}/${file} ${folder}/${file} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/perf ${folder}/texfft/perf SYMBOLIC)
  file(CONFIGURE OUTPUT ${folder}/texfft/cuda.txt CONTENT "${CUDAToolkit_VERSION_MAJOR}\n")
endfunction()

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)

# A module keeps its CUDA runtime to itself, apart from CuPy's and PyTorch's. In a portable wheel it has a C++ library of
# its own too, so no exception may reach another module by nanobind's shared translators.
function(texfft_module name)
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN texfft${name} ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY texfft)
  install(TARGETS ${name} DESTINATION texfft ${in_wheel})
endfunction()

texfft_link_package(${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texfft/cuda.txt DESTINATION texfft ${in_wheel})
texfft_module(_core extension/calls.cpp extension/core.cpp extension/fusion.cpp extension/job.cpp
              extension/problems.cpp extension/sharded.cpp extension/spectral.cpp)
target_compile_definitions(_core PRIVATE TEXFFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE texfft)
# nanobind imports the module to write its types. A portable wheel's has no path to NVRTC, and a sanitized one needs more.
if(NOT TEXFFT_SANITIZE)
  add_custom_command(TARGET _core POST_BUILD VERBATIM BYPRODUCTS texfft/_core.pyi
    COMMAND ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$ENV{LD_LIBRARY_PATH}:$<TARGET_FILE_DIR:texfft::nvrtc>
            ${Python_EXECUTABLE} -m nanobind.stubgen --quiet --import texfft --module _core --output-dir texfft)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texfft/_core.pyi DESTINATION texfft ${in_wheel})
endif()

# For `python -m texfft report`.
install(DIRECTORY ../perf/report ../perf/record DESTINATION texfft/perf ${in_wheel}
        FILES_MATCHING PATTERN *.py PATTERN *.json PATTERN __pycache__ EXCLUDE)

# For `python -m texfft run`.
if(TARGET texfft_dropin)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/dropin ${CMAKE_CURRENT_BINARY_DIR}/texfft/dropin SYMBOLIC)
  install(TARGETS texfft_dropin texfft_forwarder texfft_redirect
          LIBRARY DESTINATION texfft/dropin ${in_wheel} NAMELINK_SKIP)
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
