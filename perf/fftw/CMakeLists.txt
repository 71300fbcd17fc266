# FFTW is under the GPL, so it is linked into this one program and nothing else.
find_path(FFTW_INCLUDE_DIR fftw3.h)
find_library(FFTW_SINGLE fftw3f)
find_package(CLI11 QUIET)

if(FFTW_INCLUDE_DIR AND FFTW_SINGLE AND CLI11_FOUND)
  add_executable(texfft_versus_fftw EXCLUDE_FROM_ALL versus_fftw.cpp)
  target_include_directories(texfft_versus_fftw SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(texfft_versus_fftw PRIVATE texfft CLI11::CLI11 ${FFTW_SINGLE})
endif()
