#include "io/mat_audit.h"

#include "io/bounds.h"

#include <matio.h>
#include <stdint.h>
#include <stdlib.h>
#include <zlib.h>

enum { TEXT_HEADER = 128, TAG = 8 };

typedef struct {
    const unsigned char *at;
    size_t size;
    uint32_t type;
    bool big_endian;
} element;

static uint32_t word(element within, size_t offset) {
    const unsigned char *b = within.at + offset;
    uint32_t little = b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
    return within.big_endian ? __builtin_bswap32(little) : little;
}

/* Takes the first element from `rest`. */
static bool take(element *rest, element *part) {
    if (rest->size < TAG)
        return false;
    uint32_t first = word(*rest, 0);
    bool small = first >> 16; /* Then the size shares a word with the type, and the data fits in the next. */
    size_t start = small ? TAG / 2 : TAG;
    *part = (element){rest->at + start, small ? first >> 16 : word(*rest, 4), first & 0xffff, rest->big_endian};
    size_t end = start + part->size, padded = part->type == MAT_T_COMPRESSED ? end : (end + TAG - 1) / TAG * TAG;
    if (end > rest->size)
        return false;
    padded = padded < rest->size ? padded : rest->size;
    rest->at += padded;
    rest->size -= padded;
    return true;
}

static bool is_sound_array(element rest, int depth) {
    element flags, shape, name, part;
    if (rest.size == 0 || depth > RS_MOST_NESTING)
        return true;
    if (!take(&rest, &flags) || flags.size < sizeof(uint32_t))
        return false;
    uint32_t class = word(flags, 0) & 0xff;
    if (class >= MAT_C_DOUBLE && class <= MAT_C_UINT64) {
        if (!take(&rest, &shape) || !take(&rest, &name))
            return false;
        double count = 1;
        for (size_t offset = 0; offset + sizeof(uint32_t) <= shape.size; offset += sizeof(uint32_t))
            count *= word(shape, offset);
        return count == 0 || (take(&rest, &part) && count * (double)Mat_SizeOf(part.type) == (double)part.size);
    }
    while ((class == MAT_C_CELL || class == MAT_C_STRUCT) && rest.size > 0)
        if (!take(&rest, &part) || (part.type == MAT_T_MATRIX && !is_sound_array(part, depth + 1)))
            return false;
    return true;
}

static bool is_sound_compressed(element packed, double room) {
    unsigned char tag[TAG] = {0};
    uLongf length = TAG;
    uncompress(tag, &length, packed.at, packed.size);
    element whole = {.at = tag, .big_endian = packed.big_endian}, array;
    length = (uLongf)TAG + word(whole, 4) + TAG;
    unsigned char *bytes = (double)length <= room ? malloc(length) : NULL;
    if (!bytes)
        return true;
    bool sound = uncompress(bytes, &length, packed.at, packed.size) == Z_OK;
    whole = (element){bytes, length, 0, packed.big_endian};
    sound = sound && take(&whole, &array) && (array.type != MAT_T_MATRIX || is_sound_array(array, 0));
    free(bytes);
    return sound;
}

bool rs_mat_is_sound(const unsigned char *file, size_t size, double room) {
    if (size < TEXT_HEADER)
        return false;
    element rest = {file + TEXT_HEADER, size - TEXT_HEADER, 0, file[TEXT_HEADER - 2] == 'M'}, part;
    while (rest.size > 0) {
        if (!take(&rest, &part))
            return false;
        if (part.type == MAT_T_COMPRESSED ? !is_sound_compressed(part, room)
                                          : part.type == MAT_T_MATRIX && !is_sound_array(part, 0))
            return false;
    }
    return true;
}
