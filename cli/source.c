#include "source.h"

#include "formats.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

typedef struct unpacker {
    z_stream stream;
    bool between; /* one gzip member has ended, and no other has begun */
    unsigned char packed[SOURCE_BLOCK];
} unpacker;

struct source {
    const char *name, *encoding, *format;
    int descriptor;
    unpacker *gzip; /* NULL for other files */
    size_t offset;  /* of a part, which borrows the descriptor; 0 for a whole source */
    iconv_t converter;
    bool named, live, converting, begun;
    bool spent;     /* the descriptor has no more */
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
    input->live = live;
    input->descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        return FAIL(error, BANP_IO_ERROR, "cannot read %s: %s", input->name, strerror(errno));
    return encoding ? start_converter(input, error) : BANP_OK;
}

size_t source_extent(const source *input) {
    struct stat file;
    bool plain = input->named && !input->encoding && !input->live && !input->gzip;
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

const char *source_format(const source *input) {
    return input->format;
}

/* Fills the room, unless the file ends first or is live. */
static banp_status read_file(source *input, void *place, size_t room, size_t *size, banp_error *error) {
    for (*size = 0; *size < room && !input->spent && !(input->live && *size);) {
        ssize_t count = input->offset ? pread(input->descriptor, (char *)place + *size, room - *size,
                                              (off_t)input->offset)
                                      : read(input->descriptor, (char *)place + *size, room - *size);
        if (count < 0)
            return FAIL(error, BANP_IO_ERROR, "cannot read %s: %s", input->name, strerror(errno));
        input->spent = count == 0;
        input->offset += input->offset ? (size_t)count : 0;
        *size += (size_t)count;
    }
    return BANP_OK;
}

/* A member may be followed by another, or by zeros that pad the file. zlib's own reader drops all else
 * unseen. */
static banp_status next_member(source *input, banp_error *error) {
    z_stream *stream = &input->gzip->stream;
    for (; stream->avail_in && !*stream->next_in; stream->avail_in--)
        stream->next_in++;
    if (stream->avail_in && *stream->next_in != 0x1f)
        return FAIL(error, BANP_BAD_DATA,
                    "%s goes on after its gzip data with bytes that are not gzip; unpack the parts before "
                    "joining them",
                    input->name);
    input->gzip->between = !stream->avail_in;
    inflateReset(stream);
    return BANP_OK;
}

static banp_status unpack(source *input, char *place, size_t room, size_t *size, banp_error *error) {
    unpacker *gzip = input->gzip;
    z_stream *stream = &gzip->stream;
    stream->next_out = (unsigned char *)place;
    stream->avail_out = (unsigned)room;
    for (;;) {
        if (gzip->between)
            TRY(next_member(input, error));
        int code = gzip->between ? Z_BUF_ERROR : inflate(stream, Z_NO_FLUSH);
        gzip->between |= code == Z_STREAM_END;
        *size = room - stream->avail_out;
        if (code == Z_MEM_ERROR)
            return FAIL_MEMORY(error);
        bool starved = code == Z_BUF_ERROR;
        if ((!starved && code != Z_OK && code != Z_STREAM_END) || (starved && input->spent && !gzip->between))
            return FAIL(error, BANP_IO_ERROR, "cannot read %s: its gzip data is cut short or damaged",
                        input->name);
        if (*size == room || (starved && (input->spent || (input->live && *size))))
            return BANP_OK;
        if (starved) {
            size_t count;
            TRY(read_file(input, gzip->packed, SOURCE_BLOCK, &count, error));
            stream->next_in = gzip->packed;
            stream->avail_in = (unsigned)count;
        }
    }
}

/* Takes the file's first *size bytes, and replaces them with what they unpack to. */
static banp_status start_gzip(source *input, size_t *size, banp_error *error) {
    unpacker *gzip = input->gzip = calloc(1, sizeof *gzip);
    if (!gzip || inflateInit2(&gzip->stream, MAX_WBITS + 16) != Z_OK)
        return FAIL_MEMORY(error);
    gzip->stream.next_in = memcpy(gzip->packed, input->raw, *size);
    gzip->stream.avail_in = (unsigned)*size;
    return unpack(input, input->raw, SOURCE_BLOCK, size, error);
}

static banp_status read_bytes(source *input, size_t *size, banp_error *error) {
    char *place = input->raw + input->pending;
    size_t room = SOURCE_BLOCK - input->pending;
    TRY(input->gzip ? unpack(input, place, room, size, error) : read_file(input, place, room, size, error));
    if (!input->begun) {
        if (*size >= 2 && memcmp(input->raw, "\x1f\x8b", 2) == 0)
            TRY(start_gzip(input, size, error));
        input->format = foreign_format(input->raw, *size);
        input->begun = true;
    }
    input->pending += *size;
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

/* A converter may hold back a letter, in case an accent follows. */
static size_t flush(source *input, char *text) {
    size_t room = SOURCE_ROOM;
    if (input->converting)
        iconv(input->converter, NULL, NULL, &text, &room);
    return SOURCE_ROOM - room;
}

banp_status source_read(source *input, size_t line, char *text, size_t *size, banp_error *error) {
    for (size_t count = 1;;) {
        bool broken = false;
        TRY(convert(input, text, size, &broken, error));
        bool ended = !count && !input->pending;
        if (ended && !*size)
            *size = flush(input, text);
        if (*size || ended)
            return BANP_OK;
        if (broken || !count)
            return FAIL(error, BANP_BAD_DATA,
                        "%s, line %zu: the text is not %s. Name its encoding, such as --encoding "
                        "windows-1252 or --encoding utf-16",
                        input->name, line, input->encoding ? input->encoding : "UTF-8");
        TRY(read_bytes(input, &count, error));
    }
}

void source_close(source *input) {
    if (!input)
        return;
    if (input->gzip)
        inflateEnd(&input->gzip->stream);
    free(input->gzip);
    if (input->descriptor >= 0 && !input->offset)
        close(input->descriptor);
    if (input->converting)
        iconv_close(input->converter);
    free(input);
}
