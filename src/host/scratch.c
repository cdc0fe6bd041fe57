#include "host/scratch.h"

#include "files/paths.h"
#include "host/interrupt.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>

static volatile sig_atomic_t terminated;

/* While there is a scratch folder, SIGTERM first stops the script as Ctrl-C would, so that the folder is removed. */
static void on_terminate(int number) {
    terminated = number;
    rs_interrupt_raise(); /* NOLINT(bugprone-signal-handler): it is what SIGINT's handler calls. */
}

rs_status rs_scratch_make(rs_path *folder, rs_error *error) {
    g_snprintf(folder->text, sizeof folder->text, "%s/repspace-XXXXXX", g_get_tmp_dir());
    if (!g_mkdtemp(folder->text))
        return rs_error_set(error, "cannot make a scratch folder in %s: %s; set TMPDIR", g_get_tmp_dir(),
                            g_strerror(errno));
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_terminate, .sa_flags = SA_RESETHAND}, NULL);
    return RS_OK;
}

void rs_scratch_remove(rs_path *folder) {
    if (folder->text[0])
        rs_path_remove_tree(folder->text);
    folder->text[0] = '\0';
    signal(SIGTERM, SIG_DFL);
    if (terminated)
        raise(terminated);
}
