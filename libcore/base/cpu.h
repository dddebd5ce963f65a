/* The run-time choice between vector code and its portable twin. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

/* Each has all that the one before it has. */
enum cpu_level {
    CPU_PORTABLE,
    CPU_AVX2,   /* with BMI2, POPCNT and PCLMUL */
    CPU_AVX512, /* with BW and VBMI2 */
};

/* The processor's, or the portable one if RM_PORTABLE is set. */
enum cpu_level cpu_level(void);

#endif
