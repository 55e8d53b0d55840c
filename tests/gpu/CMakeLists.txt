if(NOT CUTWATER_WITH_CUDA)
  return()
endif()

cutwater_tests(gpu cutwater_gpu)
# two_gpus.cpp stands between cutwater and these calls.
foreach(call cudaInitDevice cudaSetDevice cudaGetDevice cudaDeviceGetAttribute cudaMalloc
        cudaStreamCreateWithFlags cudaEventCreateWithFlags cudaEventRecord cudaLaunchKernelExC)
  target_link_options(gpu-tests PRIVATE LINKER:--wrap=${call})
endforeach()
