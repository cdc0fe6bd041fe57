/* SLEEF declares its scalar FMA functions only under this macro, which Clang does not define. */
#ifndef RS_SLEEF_H
#define RS_SLEEF_H
#include <math.h>
#ifndef FP_FAST_FMA
#define FP_FAST_FMA 1
#endif
#include <sleef.h>
#endif
