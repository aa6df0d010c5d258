#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct source {
    const char *name, *encoding;
    int descriptor;
    gzFile gzip;   /* passes other files through; NULL for a live source */
    size_t offset; /* of a part, which borrows the descriptor; 0 for a whole source */
    iconv_t converter;
    bool named, converting, begun;
    size_t pending; /* bytes of `raw` that are not yet text */
    char raw[SOURCE_BLOCK];
};

static banp_status start_converter(source *input, banp_error *error) {
    input->converter = iconv_open("UTF-8", input->encoding ? input->encoding : "UTF-8");
    input->converting = (intptr_t)input->converter != -1;
    if (input->converting)
        return BANP_OK;
    return input->encoding && errno != ENOMEM
               ? FAIL_USAGE(error, "--encoding: '%s' is not among those that 'iconv -l' lists",
                            input->encoding)
               : FAIL_MEMORY(error);
}

banp_status source_open(const char *path, const char *encoding, bool live, source **opened,
                        banp_error *error) {
    source *input = *opened = calloc(1, sizeof *input);
    if (!input)
        return FAIL_MEMORY(error);
    bool standard = strcmp(path, "-") == 0;
    input->name = standard ? "standard input" : path;
    input->named = !standard;
    input->encoding = encoding;
    input->descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        return FAIL(error, BANP_IO_ERROR, "cannot read %s: %s", input->name, strerror(errno));
    if (!live && !(input->gzip = gzdopen(input->descriptor, "rb")))
        return FAIL_MEMORY(error);
    return encoding ? start_converter(input, error) : BANP_OK;
}

size_t source_extent(const source *input) {
    struct stat file;
    bool plain = input->named && !input->encoding && input->gzip && gzdirect(input->gzip);
    return plain && fstat(input->descriptor, &file) == 0 && S_ISREG(file.st_mode) ? (size_t)file.st_size : 0;
}

size_t source_next_line(const source *input, size_t offset) {
    char block[SOURCE_BLOCK];
    ssize_t count = pread(input->descriptor, block, sizeof block, (off_t)offset);
    const char *feed = count > 0 ? memchr(block, '\n', (size_t)count) : NULL;
    return feed ? offset + (size_t)(feed + 1 - block) : 0;
}

banp_status source_open_part(const source *whole, size_t offset, source **opened, banp_error *error) {
    source *part = *opened = calloc(1, sizeof *part);
    if (!part)
        return FAIL_MEMORY(error);
    part->name = whole->name;
    part->descriptor = whole->descriptor;
    part->offset = offset;
    part->begun = true;
    return BANP_OK;
}

const char *source_name(const source *input) {
    return input->name;
}

static banp_status read_bytes(source *input, size_t *size, banp_error *error) {
    char *place = input->raw + input->pending;
    size_t room = SOURCE_BLOCK - input->pending;
    ssize_t count = input->gzip     ? gzread(input->gzip, place, (unsigned)room)
                    : input->offset ? pread(input->descriptor, place, room, (off_t)input->offset)
                                    : read(input->descriptor, place, room);
    int code = count < 0 ? Z_ERRNO : Z_OK;
    if (input->gzip)
        gzerror(input->gzip, &code); /* a cut file reads like a short one */
    if (code == Z_MEM_ERROR)
        return FAIL_MEMORY(error);
    if (code != Z_OK)
        return FAIL(error, BANP_IO_ERROR, "cannot read %s: %s", input->name,
                    code == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
    *size = (size_t)count;
    input->pending += *size;
    input->offset += input->offset ? *size : 0;
    return BANP_OK;
}

static banp_status refuse_workbook(source *input, banp_error *error) {
    bool first = !input->begun && input->pending >= 4;
    input->begun = true;
    if (first && (!memcmp(input->raw, "PK\3\4", 4) || !memcmp(input->raw, "\xd0\xcf\x11\xe0", 4)))
        return FAIL(error, BANP_BAD_DATA, "%s is a workbook or a zip archive; save the sheet as CSV",
                    input->name);
    return BANP_OK;
}

static bool is_ascii(const char *bytes, size_t size) {
    unsigned char all = 0;
    for (size_t i = 0; i < size; i++)
        all |= (unsigned char)bytes[i];
    return all < 0x80;
}

/* Converts as much as is sound. *broken says that the rest never will be. */
static banp_status convert(source *input, char *text, size_t *size, bool *broken, banp_error *error) {
    if (!input->encoding && is_ascii(input->raw, input->pending)) {
        memcpy(text, input->raw, *size = input->pending);
        input->pending = 0;
        return BANP_OK;
    }
    if (!input->converting)
        TRY(start_converter(input, error));
    char *next = input->raw;
    size_t room = SOURCE_ROOM;
    *broken = iconv(input->converter, &next, &input->pending, &text, &room) == (size_t)-1 && errno == EILSEQ;
    memmove(input->raw, next, input->pending);
    *size = SOURCE_ROOM - room;
    return BANP_OK;
}

banp_status source_read(source *input, size_t line, char *text, size_t *size, banp_error *error) {
    for (size_t count = 1;;) {
        bool broken = false;
        TRY(convert(input, text, size, &broken, error));
        if (*size || (!count && !input->pending))
            return BANP_OK;
        if (broken || !count)
            return FAIL(error, BANP_BAD_DATA,
                        "%s, line %zu: the text is not %s. Name its encoding, such as --encoding "
                        "windows-1252 or --encoding utf-16",
                        input->name, line, input->encoding ? input->encoding : "UTF-8");
        TRY(read_bytes(input, &count, error));
        TRY(refuse_workbook(input, error));
    }
}

void source_close(source *input) {
    if (!input)
        return;
    if (input->gzip)
        gzclose(input->gzip);
    else if (input->descriptor >= 0 && !input->offset)
        close(input->descriptor);
    if (input->converting)
        iconv_close(input->converter);
    free(input);
}
