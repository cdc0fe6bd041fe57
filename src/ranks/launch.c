#include "ranks/launch.h"

#include <stdlib.h>

/* A command that a rank starts inherits the launcher's variables, but is not a rank. */
#define TAKEN "REPSPACE_RANK_TAKEN"

bool rs_launched_as_rank(void) {
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    static bool known;
    static bool launched;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes && !known; i++) {
        const char *size = getenv(sizes[i]);
        known = size != NULL;
        launched = size && strtol(size, NULL, 10) > 1 && !getenv(TAKEN);
        if (launched)
            setenv(TAKEN, "1", 1);
    }
    known = true;
    return launched;
}
