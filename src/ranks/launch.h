/* Whether mpirun or srun started this process, told without loading MPI. */
#ifndef RS_LAUNCH_H
#define RS_LAUNCH_H
#include <stdbool.h>

/* Whether this is one of several ranks. Call it before any thread starts; later calls repeat the answer. */
bool rs_launched_as_rank(void);
#endif
