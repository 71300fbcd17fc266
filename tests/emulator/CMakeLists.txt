# The CUDA runtime and NVRTC, on the CPU: see emulator.hpp.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(texfft_emulator STATIC ${sources})
texfft_embed(texfft_emulator emulator_headers ${CMAKE_CURRENT_SOURCE_DIR}/device/hardware.hpp
             ${CMAKE_CURRENT_SOURCE_DIR}/device/module.hpp)
# The sanitizers cannot follow its fibers from stack to stack.
target_compile_options(texfft_emulator PRIVATE -O1 $<$<BOOL:${TEXFFT_SANITIZE}>:-fno-sanitize=all>)
# ThreadSanitizer sees the copies of this file's strings, so it must also see the guard that orders their making.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/emulator_headers.cpp PROPERTIES
  COMPILE_OPTIONS "${sanitize_${TEXFFT_SANITIZE}}" SKIP_PRECOMPILE_HEADERS ON)
target_compile_definitions(texfft_emulator PRIVATE TEXFFT_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
texfft_precompile(texfft_emulator)

# A drop-in for `texfft`. The two libraries call each other.
add_library(texfft_emulated STATIC $<TARGET_OBJECTS:texfft_objects>)
target_include_directories(texfft_emulated PUBLIC ${PROJECT_BINARY_DIR}/include)
target_include_directories(texfft_emulated SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(texfft_emulated PUBLIC texfft_emulator Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(texfft_emulator PUBLIC texfft_emulated)
