/* MAT files of versions 4, 5 and 7.3, through matio.
 *
 * Damaged files can crash matio and HDF5, or make them fill the memory, and neither can be interrupted. So they run
 * in a child process, which lays the variables out as a flat list of nodes. */
#ifndef RS_MAT_H
#define RS_MAT_H
#include "io/bytes.h"

/* Each node is, in this machine's byte order: a kind (one byte: n numbers, t text, c cell, s struct, x other); a type
 * (three bytes, as for rs_element_named); the name's length, the number of axes and a count (eight bytes each);
 * the name; each axis (eight bytes). Then come `count` bytes of data, or for a cell or struct `count` nodes: a
 * struct's run through the fields of each element. Text of the type <t1 is UTF-8.
 *
 * Close `nodes` even if this fails. */
rs_status rs_mat_unpack(const rs_bytes *file, rs_bytes *nodes, rs_error *error);
#endif
