#include "matrix/apart.h"

#include "base/threads.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    rs_status status;
    char results[];
} mailbox;

static void exchange(mailbox *box, const rs_region *results, size_t count, bool send) {
    char *at = box->results;
    for (const rs_region *region = results; region < results + count; at += region++->bytes)
        if (region->start)
            memcpy(send ? at : region->start, send ? region->start : at, region->bytes);
}

static void await(pid_t child) {
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (rs_cancelled())
            kill(child, SIGKILL);
        poll(NULL, 0, 1);
    }
}

rs_status rs_run_apart(rs_status (*task)(void *), void *context, const rs_region *results, size_t count) {
    size_t bytes = sizeof(mailbox);
    for (size_t i = 0; i < count; i++)
        bytes += results[i].bytes;
    mailbox *box = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (box == MAP_FAILED)
        return RS_NO_MEMORY;
    box->status = RS_NO_MEMORY; /* What it means when the child never starts, or the system kills it. */
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        rs_status status = task(context);
        exchange(box, results, count, true);
        box->status = status;
        _exit(0);
    }
    if (child > 0)
        await(child);
    rs_status status = rs_cancelled() ? RS_CANCELLED : box->status;
    if (status == RS_OK)
        exchange(box, results, count, false);
    munmap(box, bytes);
    return status;
}
