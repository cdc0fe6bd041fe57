/* The threads that may share one network's work. No bit of the result depends on how many there are. */
#ifndef RS_CREW_H
#define RS_CREW_H
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    int threads;
    atomic_int unfinished, side_by_side; /* networks, and how many may train at once */
    atomic_bool stopped;
} rs_crew;

static inline bool rs_crew_stopped(const rs_crew *crew) {
    return atomic_load_explicit(&crew->stopped, memory_order_relaxed);
}

/* The threads that each network may use now. It grows as a series runs out of networks. */
static inline int rs_crew_share(const rs_crew *crew) {
    int running = crew->unfinished < crew->side_by_side ? crew->unfinished : crew->side_by_side;
    return running > 1 ? crew->threads / running : crew->threads;
}
#endif
