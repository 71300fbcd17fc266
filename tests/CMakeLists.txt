find_package(GTest REQUIRED)
enable_language(C)

# The library's tests are compiled once and linked twice: `texfft_tests` to CUDA, and `texfft_emulated_tests` to the
# emulator, which alone gets the files named *_emulated_test.cpp.
file(GLOB cases CONFIGURE_DEPENDS
  core/*_test.cpp lut/*_test.cpp fft/*_test.cpp conv/*_test.cpp spectral/*_test.cpp multigpu/*_test.cpp emulator/*_test.cpp)
set(emulated_cases ${cases})
list(FILTER cases EXCLUDE REGEX "_emulated_test\\.cpp$")
list(FILTER emulated_cases INCLUDE REGEX "_emulated_test\\.cpp$")
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support EXCLUDE REGEX "/main\\.cpp$")

add_library(texfft_test_support STATIC ${support})
target_include_directories(texfft_test_support PUBLIC ${PROJECT_BINARY_DIR}/include)
target_include_directories(texfft_test_support SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(texfft_test_support PUBLIC -O1)
target_link_libraries(texfft_test_support PUBLIC GTest::gtest)
texfft_precompile(texfft_test_support <gtest/gtest.h> <random>)

add_library(texfft_test_cases OBJECT ${cases})
target_link_libraries(texfft_test_cases PUBLIC texfft_test_support)
target_compile_definitions(texfft_test_cases PRIVATE TEXFFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
texfft_precompile(texfft_test_cases <gtest/gtest.h> <random>)

# CTest runs a program as a few shards, side by side. They share one cache of compiled kernels.
function(texfft_test_program name library emulated)
  add_executable(${name} support/main.cpp ${ARGN})
  target_compile_definitions(${name} PRIVATE TEXFFT_EMULATED=${emulated})
  target_link_libraries(${name} PRIVATE texfft_test_cases texfft_test_support ${library})
  foreach(shard RANGE 3)
    add_test(NAME ${name}.${shard} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name}.${shard} PROPERTIES ENVIRONMENT
      "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard};TEXFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endforeach()
endfunction()

texfft_test_program(texfft_tests texfft false)
add_subdirectory(emulator)
texfft_test_program(texfft_emulated_tests texfft_emulated true ${emulated_cases})

# The example of the device-side API is the one file that nvcc compiles.
set(example ${PROJECT_SOURCE_DIR}/docs/examples/power_spectrum.cu)
add_custom_command(
  OUTPUT power_spectrum.o
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -arch=sm_75
          -I${PROJECT_BINARY_DIR}/include -c ${example} -o power_spectrum.o
  DEPENDS ${example} ${device_headers})
add_executable(power_spectrum power_spectrum.o)
set_target_properties(power_spectrum PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(power_spectrum PRIVATE texfft)
add_test(NAME power_spectrum COMMAND power_spectrum)
set_tests_properties(power_spectrum PROPERTIES SKIP_RETURN_CODE 77)

if(TEXFFT_COMMAND)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME folders COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider tests/test_folders.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_subdirectory(cli)
  add_subdirectory(perf)
endif()
if(TARGET texfft_dropin)
  add_subdirectory(dropin)
endif()
add_subdirectory(multigpu)
add_subdirectory(stress)
if(TEXFFT_PYTHON)
  add_subdirectory(python)
endif()
if(TEXFFT_COMMAND)
  add_subdirectory(docs)
endif()
add_subdirectory(install)
if(TEXFFT_FUZZ)
  add_subdirectory(fuzz)
endif()
