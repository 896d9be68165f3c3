// The instruction sets that Highway does not report. Each function presumes
// the Highway target that the set extends. All are thread-safe.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_CPU_FEATURES_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_CPU_FEATURES_H_

namespace paddle_ops::compute {

#if defined(__x86_64__)
bool HasAvxVnni();
bool HasAvx512Vnni();
bool HasAvx512Bfloat16();
// The first call asks Linux to let the whole process use the tile registers.
bool MayUseAmx();
#endif

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_CPU_FEATURES_H_
