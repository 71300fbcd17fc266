# Python imports the package from the folder that it starts in.
function(texfft_python_test name package_folder tests)
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider ${tests}
           WORKING_DIRECTORY ${package_folder})
  set(environment TEXFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
file(GLOB gpu_tests CONFIGURE_DEPENDS test_gpu*.py)
# The rest keep to the CPU engine, since on a GPU each of their many shapes would compile a kernel.
texfft_python_test(python ${PROJECT_BINARY_DIR}/python
                   "${CMAKE_CURRENT_SOURCE_DIR};--ignore-glob=${CMAKE_CURRENT_SOURCE_DIR}/test_gpu*" CUDA_VISIBLE_DEVICES=-1)
texfft_python_test(python.gpu ${PROJECT_BINARY_DIR}/python "${gpu_tests}")

# The same extension on the emulator, whose CUDA runtime it exports for fake_cupy.py.
add_library(texfft_emulated_core MODULE $<TARGET_OBJECTS:_core>)
target_link_libraries(texfft_emulated_core PRIVATE nanobind-static texfft_emulated)
set_target_properties(texfft_emulated_core PROPERTIES PREFIX "" OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY texfft)
texfft_link_package(${CMAKE_CURRENT_BINARY_DIR})
texfft_python_test(python.emulated ${CMAKE_CURRENT_BINARY_DIR} "${gpu_tests}" TEXFFT_EMULATED_GPUS=2)
