/* matio fills in with zeros what a damaged variable lacks, and does not always reach its checksum. */
#ifndef RS_MAT_AUDIT_H
#define RS_MAT_AUDIT_H
#include <stdbool.h>
#include <stddef.h>

/* Whether each array of a version 5 file has as many numbers as its shape says, and each checksum is right.
 * A compressed variable is passed over if it would take more than `room` bytes. */
bool rs_mat_is_sound(const unsigned char *file, size_t size, double room);
#endif
