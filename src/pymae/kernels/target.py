"""The form of vector code that suits the CPU that numba compiles for."""

from numba.core import codegen, config

_FEATURES = (codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(
    ","
)

HAS_AVX512 = "+avx512f" in _FEATURES
LANES = 16 if HAS_AVX512 else 8
HAS_WORD_POPCOUNT = "+avx512vpopcntdq" in _FEATURES
HAS_BYTE_PERMUTE = "+avx512vbmi" in _FEATURES
HAS_AVX2 = "+avx2" in _FEATURES
