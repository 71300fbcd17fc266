# Python imports the package from the folder that it starts in.
function(texfft_python_test name interpreter package_folder tests)
  add_test(NAME ${name} COMMAND ${interpreter} -m pytest -q -rs -p no:cacheprovider ${tests}
           WORKING_DIRECTORY ${package_folder})
  set(environment TEXFFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
set(TEXFFT_TORCH_PYTHON ${Python_EXECUTABLE} CACHE FILEPATH "A Python of the same version that has PyTorch, for its tests")
file(GLOB host_tests CONFIGURE_DEPENDS test_*.py)
file(GLOB gpu_tests CONFIGURE_DEPENDS test_gpu*.py)
file(GLOB torch_tests CONFIGURE_DEPENDS test_torch*.py)
list(REMOVE_ITEM host_tests ${gpu_tests} ${torch_tests})
# The host's tests keep to the CPU engine, since on a GPU each of their many shapes would compile a kernel.
texfft_python_test(python Python::Interpreter ${PROJECT_BINARY_DIR}/python "${host_tests}" CUDA_VISIBLE_DEVICES=-1)
texfft_python_test(python.gpu Python::Interpreter ${PROJECT_BINARY_DIR}/python "${gpu_tests}")
texfft_python_test(python.torch ${TEXFFT_TORCH_PYTHON} ${PROJECT_BINARY_DIR}/python "${torch_tests}"
                   TORCHINDUCTOR_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/inductor-cache)
set_tests_properties(python.torch PROPERTIES COST 100) # the longest test starts first, so that no core idles at the end
set(TEXFFT_OLDEST_TORCH_PYTHON "" CACHE FILEPATH "The same with the oldest PyTorch that texfft.torch takes")
if(TEXFFT_OLDEST_TORCH_PYTHON)
  texfft_python_test(python.torch.oldest ${TEXFFT_OLDEST_TORCH_PYTHON} ${PROJECT_BINARY_DIR}/python
                     "${CMAKE_CURRENT_SOURCE_DIR}/test_torch_tracers.py;-k;saved_trace")
endif()

# The same extension on the emulator, whose CUDA runtime it exports for fake_cupy.py.
add_library(texfft_emulated_core MODULE $<TARGET_OBJECTS:_core>)
target_link_libraries(texfft_emulated_core PRIVATE nanobind-static texfft_emulated)
set_target_properties(texfft_emulated_core PROPERTIES PREFIX "" OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY texfft)
texfft_link_package(${CMAKE_CURRENT_BINARY_DIR})
texfft_python_test(python.emulated Python::Interpreter ${CMAKE_CURRENT_BINARY_DIR} "${gpu_tests}" TEXFFT_EMULATED_GPUS=2)
