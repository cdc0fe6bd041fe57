#include "io/mat.h"

#include "base/apart.h"
#include "base/memory.h"
#include "io/bounds.h"
#include "io/mat_audit.h"

#include <fcntl.h>
#include <glib.h>
#include <hdf5.h>
#include <matio.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define DAMAGED "it is damaged or cut short"
#define TOO_LARGE "it claims more numbers than a file of its size holds, or than fit in memory"

enum { LEAST_SECONDS = 5, BYTES_A_SECOND = 200000 };

/* The child's state. */
static struct {
    FILE *nodes;
    int complaints;
    double room; /* Bytes that the variables may still take. */
} child;

static _Noreturn void give_up(const char *why) { _exit(write(child.complaints, why, strlen(why)) < 0 ? 2 : 1); }

/* matio often carries on after an error, and returns numbers that it never read. */
static void on_message(int level, char *message) {
    if (level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL))
        give_up(strstr(message, "alloc") ? TOO_LARGE : DAMAGED);
}

static double count_elements(const matvar_t *variable) {
    double count = 1;
    for (int axis = 0; axis < variable->rank && variable->dims; axis++)
        count *= (double)variable->dims[axis];
    return variable->dims ? count : 0;
}

static const char *type_name(enum matio_types type) {
    static const char *const names[] = {
        [MAT_T_INT8] = "i1",  [MAT_T_UINT8] = "u1",  [MAT_T_INT16] = "i2",  [MAT_T_UINT16] = "u2",
        [MAT_T_INT32] = "i4", [MAT_T_UINT32] = "u4", [MAT_T_SINGLE] = "f4", [MAT_T_DOUBLE] = "f8",
        [MAT_T_INT64] = "i8", [MAT_T_UINT64] = "u8", [MAT_T_UTF8] = "t1",   [MAT_T_UTF16] = "u2",
        [MAT_T_UTF32] = "u4"};
    return (size_t)type < G_N_ELEMENTS(names) && names[type] ? names[type] : "u1";
}

static char kind_of(const matvar_t *variable) {
    if (variable->isComplex || (variable->class_type >= MAT_C_FUNCTION) || variable->class_type == MAT_C_SPARSE)
        return 'x';
    if (variable->class_type == MAT_C_EMPTY && count_elements(variable) > 0)
        return 'x'; /* Of a class that matio does not know, such as string or table. */
    return "ncsxt"[variable->class_type <= MAT_C_CHAR ? variable->class_type : 0];
}

static void put_size(uint64_t size) { fwrite(&size, sizeof size, 1, child.nodes); }

static void put_node(const char *name, const matvar_t *variable, int depth) {
    static const matvar_t empty = {.class_type = MAT_C_EMPTY};
    if (depth > RS_MOST_NESTING)
        give_up("its cells or structs are nested over 32 deep");
    variable = variable ? variable : &empty;
    char kind = kind_of(variable);
    bool nested = kind == 'c' || kind == 's';
    size_t count = kind == 'x' || !variable->data ? 0 : variable->nbytes / (nested ? sizeof(matvar_t *) : 1);
    size_t axes = variable->dims ? (size_t)variable->rank : 0;
    fprintf(child.nodes, "%c%c%s", kind, G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>', type_name(variable->data_type));
    put_size(strlen(name));
    put_size(axes);
    put_size(count);
    fputs(name, child.nodes);
    for (size_t axis = 0; axis < axes; axis++)
        put_size(variable->dims[axis]);
    if (!nested && count > 0)
        fwrite(variable->data, 1, count, child.nodes);
    size_t fields = kind == 's' ? Mat_VarGetNumberOfFields((matvar_t *)variable) : 0;
    for (size_t i = 0; nested && i < count; i++) {
        const char *field = fields ? Mat_VarGetStructFieldnames(variable)[i % fields] : NULL;
        put_node(field ? field : "", ((matvar_t **)variable->data)[i], depth + 1);
    }
}

/* Before any of its numbers are read. */
static void claim_room(const matvar_t *variable, int depth) {
    char kind = variable ? kind_of(variable) : 'x';
    if (kind == 'x' || depth > RS_MOST_NESTING)
        return;
    child.room -= count_elements(variable) * sizeof(double);
    if (child.room < 0)
        give_up(TOO_LARGE);
    bool nested = (kind == 'c' || kind == 's') && variable->data;
    for (size_t i = 0; nested && i < variable->nbytes / sizeof(matvar_t *); i++)
        claim_room(((matvar_t **)variable->data)[i], depth + 1);
}

static void confine(size_t file_size) {
    child.room = fmin(rs_most_expanded((double)file_size), rs_memory_available());
    g_autofree char *usage = NULL;
    if (g_file_get_contents("/proc/self/statm", &usage, NULL, NULL)) {
        rlim_t most = (rlim_t)(g_ascii_strtod(usage, NULL) * getpagesize() + 2 * child.room);
        setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
    }
    rlim_t seconds = LEAST_SECONDS + file_size / BYTES_A_SECOND;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

/* matio 1.5.23 reads a class name into a string that must end with a zero, so HDF5 drops the last letter of one that
 * h5py wrote. Its buffer has a spare zero, so such strings can be passed as they are. */
static herr_t keep_string(hid_t from, hid_t to, H5T_cdata_t *conversion, size_t count, size_t stride,
                          size_t background_stride, void *strings, void *background, hid_t properties) {
    (void)count, (void)stride, (void)background_stride, (void)strings, (void)background, (void)properties;
    if (conversion->command != H5T_CONV_INIT)
        return 0;
    bool fixed = H5Tis_variable_str(from) == 0 && H5Tis_variable_str(to) == 0;
    return fixed && H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
}

static bool is_virtual(hid_t dataset) {
    hid_t properties = H5Dget_create_plist(dataset);
    bool found = H5Pget_layout(properties) == H5D_VIRTUAL;
    H5Pclose(properties);
    return found;
}

static bool lacks_field_list(hid_t group) {
    H5G_info_t about;
    return H5Gget_info(group, &about) >= 0 && about.nlinks > 1 && H5Aexists(group, "MATLAB_class") > 0 &&
           H5Aexists(group, "MATLAB_fields") == 0 && H5Aexists(group, "MATLAB_sparse") == 0 &&
           H5Aexists(group, "MATLAB_object_decode") == 0;
}

/* With no error, matio would read the first of these as zeros, and only one field of the second. */
static herr_t inspect_object(hid_t root, const char *name, const H5L_info_t *link, void *context) {
    (void)link, (void)context;
    hid_t object = H5Oopen(root, name, H5P_DEFAULT);
    if (object < 0 || (H5Iget_type(object) == H5I_DATASET && is_virtual(object)))
        give_up("it is damaged, or points at other files");
    if (H5Iget_type(object) == H5I_GROUP && *name != '#' && lacks_field_list(object))
        give_up("a struct lacks the list of its fields (MATLAB_fields)");
    return H5Oclose(object);
}

static void prepare_hdf5(void) {
    hid_t file = -1;
    H5Tregister(H5T_PERS_SOFT, "keep", H5T_C_S1, H5T_C_S1, keep_string);
    if (H5Fget_obj_ids(H5F_OBJ_ALL, H5F_OBJ_FILE, 1, &file) == 1)
        H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, inspect_object, NULL);
}

static void audit(const rs_bytes *file) {
    unsigned char *bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fileno(file->file), 0);
    if (bytes == MAP_FAILED)
        give_up(TOO_LARGE);
    if (!rs_mat_is_sound(bytes, file->size, child.room))
        give_up(DAMAGED);
    munmap(bytes, file->size);
}

static void unpack(void *context) {
    const rs_bytes *file = context;
    confine(file->size);
    Mat_LogInitFunc("repspace", on_message);
    char path[64];
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file->file));
    mat_t *mat = Mat_Open(path, MAT_ACC_RDONLY);
    if (!mat)
        give_up(DAMAGED);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}); /* HDF5 can point at other files, which would pass no gate. */
    if (Mat_GetVersion(mat) == MAT_FT_MAT73)
        prepare_hdf5();
    else if (Mat_GetVersion(mat) == MAT_FT_MAT5)
        audit(file);
    for (matvar_t *variable; (variable = Mat_VarReadNextInfo(mat)); Mat_VarFree(variable)) {
        if (!variable->name || !*variable->name)
            continue;
        claim_room(variable, 0);
        if (kind_of(variable) != 'x' && Mat_VarReadDataAll(mat, variable) != 0)
            give_up(DAMAGED);
        put_node(variable->name, variable, 0);
    }
    if (fflush(child.nodes) != 0 || ferror(child.nodes))
        give_up(TOO_LARGE);
}

rs_status rs_mat_unpack(const rs_bytes *file, rs_bytes *nodes, rs_error *error) {
    if (!file->file || file->bytes)
        return rs_error_set(error, "it is not on a disk");
    int ends[2];
    nodes->file = fdopen(memfd_create("variables", MFD_CLOEXEC), "w+b");
    if (!nodes->file || pipe2(ends, O_CLOEXEC) != 0)
        return RS_NO_MEMORY;
    child.nodes = nodes->file;
    child.complaints = ends[1];
    rs_status status = rs_run_child(unpack, (void *)file);
    close(ends[1]);
    char why[200] = "";
    if (status == RS_FAILED)
        rs_error_set(error, "%s", read(ends[0], why, sizeof why - 1) > 0 ? why : DAMAGED);
    close(ends[0]);
    nodes->size = (size_t)lseek(fileno(nodes->file), 0, SEEK_END);
    return status;
}
