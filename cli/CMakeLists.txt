find_package(CLI11 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(SndFile REQUIRED IMPORTED_TARGET sndfile)

# The commands and file formats. Like the library's objects, they are bound to no CUDA runtime.
file(GLOB sources CONFIGURE_DEPENDS *.cpp compute/*.cpp formats/*.cpp io/*.cpp)
add_library(texfft_cli STATIC ${sources} commands/command_line.cpp commands/convolve.cpp
  commands/fft.cpp commands/info.cpp commands/plan.cpp commands/run.cpp)
target_compile_definitions(texfft_cli PRIVATE TEXFFT_VERSION="${PROJECT_VERSION}")
target_include_directories(texfft_cli PUBLIC ${PROJECT_BINARY_DIR}/include)
target_include_directories(texfft_cli SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(texfft_cli PRIVATE CLI11::CLI11 JPEG::JPEG PNG::PNG TIFF::TIFF PkgConfig::Exif PkgConfig::SndFile)
if(TARGET texfft_mpi_objects)
  target_sources(texfft_cli PRIVATE ranks/ranks.cpp ranks/input.cpp ranks/job.cpp ranks/output.cpp)
  target_link_libraries(texfft_cli PRIVATE texfft_mpi_objects)
else()
  target_sources(texfft_cli PRIVATE ranks/absent.cpp)
endif()
include(GNUInstallDirs)
file(RELATIVE_PATH stand_in_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/texfft)
set_property(SOURCE commands/run.cpp PROPERTY COMPILE_DEFINITIONS TEXFFT_STAND_IN_FOLDER="${stand_in_folder}"
  TEXFFT_STAND_IN="$<TARGET_FILE_NAME:texfft_dropin>" TEXFFT_FORWARDER="$<TARGET_FILE_NAME:texfft_forwarder>")
# Parsing flags takes no time, and optimising CLI11 does.
set_source_files_properties(commands/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
texfft_precompile(texfft_cli <filesystem>)

add_executable(texfft_command commands/main.cpp)
target_link_libraries(texfft_command PRIVATE texfft_bench texfft_perf texfft_cli texfft CLI11::CLI11)
add_dependencies(texfft_command texfft_forwarder texfft_redirect)
set_target_properties(texfft_command PROPERTIES OUTPUT_NAME texfft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# `bench`, `compare` and `tune` stand apart, as they bring cuFFT with them.
add_library(texfft_bench STATIC commands/bench.cpp commands/bench_flags.cpp)
target_link_libraries(texfft_bench PUBLIC texfft_perf PRIVATE texfft_cli CLI11::CLI11)
target_compile_options(texfft_bench PRIVATE -O0)
if(TARGET texfft_perf_mpi)
  target_sources(texfft_bench PRIVATE ranks/bench.cpp)
  target_link_libraries(texfft_bench PRIVATE texfft_perf_mpi)
endif()
