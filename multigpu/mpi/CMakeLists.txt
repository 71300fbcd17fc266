# MpiPlan and MpiConvolver, apart from `texfft` so that it never links MPI. The objects are bound to no CUDA runtime.
add_library(texfft_mpi_objects OBJECT cuda_aware.cpp mpi_transport.cpp rank_job.cpp)
target_include_directories(texfft_mpi_objects PUBLIC ${PROJECT_BINARY_DIR}/include)
target_include_directories(texfft_mpi_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(texfft_mpi_objects PUBLIC MPI::MPI_CXX)

add_library(texfft_mpi STATIC $<TARGET_OBJECTS:texfft_mpi_objects>)
add_library(texfft::mpi ALIAS texfft_mpi)
target_link_libraries(texfft_mpi PUBLIC texfft MPI::MPI_CXX)
