#pragma once

/// Chooses the processor's vector instructions at run time, so that one build runs everywhere.
namespace cutwater::cpu {

enum class InstructionSet { baseline, avx2 };

#ifdef __x86_64__
inline InstructionSet best_instruction_set() {
  return __builtin_cpu_supports("avx2") ? InstructionSet::avx2 : InstructionSet::baseline;
}
#define CUTWATER_AVX2 gnu::target("avx2")
#else
inline InstructionSet best_instruction_set() { return InstructionSet::baseline; }
#define CUTWATER_AVX2
#endif

/// Calls `work`, with everything that it calls inlined and compiled for AVX2.
template <class Work>
[[CUTWATER_AVX2, gnu::flatten]] void run_with_avx2(const Work& work) {
  work();
}

/// Calls `work`, compiled for the best instructions that this processor has.
template <class Work>
void run_vectorized(const Work& work) {
  if (best_instruction_set() == InstructionSet::avx2) return run_with_avx2(work);
  work();
}

}  // namespace cutwater::cpu
