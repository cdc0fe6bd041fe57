/* Scratch memory that each thread keeps from one step of a loop to the next, since fresh pages are dear. */
#ifndef RS_ROOMS_H
#define RS_ROOMS_H
#include "base/memory.h"
#include "base/threads.h"

#include <omp.h>

typedef struct {
    size_t bytes;
    void *blocks[RS_MAX_THREADS];
    rs_arena arenas[RS_MAX_THREADS];
} rs_rooms;

/* The calling thread's: aligned, not cleared, and NULL if it will not fit. */
static inline void *rs_room(rs_rooms *rooms) {
    void **block = &rooms->blocks[omp_get_thread_num()];
    if (!*block)
        *block = rs_arena_take(&rooms->arenas[omp_get_thread_num()], rooms->bytes, 1);
    return *block;
}

static inline void rs_rooms_release(rs_rooms *rooms) {
    for (int thread = 0; thread < rs_threads(); thread++)
        rs_arena_release(&rooms->arenas[thread]);
}
#endif
