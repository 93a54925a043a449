// Compiled with the peers, and so for the same architectures.
#include <cstdio>

#include "harness/peers/peers.hpp"
#include "runtime/gpu/cuda.hpp"

#ifndef __CUDA_ARCH_LIST__  // Only nvcc defines it, and clang-tidy reads this file too.
#define __CUDA_ARCH_LIST__ 0
#endif

namespace redtune::harness {

std::string peers_refusal(u32 architecture) {
  std::string built;
  for (const u32 listed : {__CUDA_ARCH_LIST__}) {
    if (listed / 10 == architecture) return {};
    built += (built.empty() ? "sm_" : ", sm_") + std::to_string(listed / 10);
  }
  const std::string wanted = std::to_string(architecture);
  return "CUB and Thrust are not timed, since they were built for " + built + " and this GPU is sm_" +
         wanted + "; build redtune with -DCMAKE_CUDA_ARCHITECTURES=" + wanted;
}

bool peers_suit_gpu() {
  int device = 0;
  int major = 0;
  int minor = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  const std::string refusal = peers_refusal(major * 10 + minor);
  if (refusal.empty()) return true;
  [[maybe_unused]] static const int said = std::fprintf(stderr, "redtune: %s\n", refusal.c_str());
  return false;
}

}  // namespace redtune::harness
