#include "banp/file.h"

#include "banp/model.h"
#include "base/error.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The bytes go to a file in the target's folder, which is renamed over the target. Where the system allows,
 * that file has no name until it is whole, so a killed process leaves nothing behind. */
struct banp_file {
    int descriptor;
    bool direct, named;
    char path[PATH_MAX], temporary[PATH_MAX + 64];
    char folder[PATH_MAX];
};

static banp_status fail(const char *verb, const char *path, banp_error *error) {
    return BANP_FAIL(error, errno == ENOMEM ? BANP_NO_MEMORY : BANP_IO_ERROR, "cannot %s %s: %s", verb, path,
                     strerror(errno));
}

static void choose_names(banp_file *file, const char *path) {
    if (!realpath(path, file->path)) /* a link is followed, not replaced */
        (void)snprintf(file->path, sizeof file->path, "%s", path);
    const char *slash = strrchr(file->path, '/');
    (void)snprintf(file->folder, sizeof file->folder, "%.*s", slash ? (int)(slash - file->path) + 1 : 2,
                   slash ? file->path : "./");
    (void)snprintf(file->temporary, sizeof file->temporary, "%s.banp-%d-%lx", file->folder, (int)getpid(),
                   (unsigned long)(uintptr_t)file);
}

static int open_temporary(banp_file *file) {
#ifdef O_TMPFILE
    int unnamed =
        access("/proc/self/fd", X_OK) == 0 ? open(file->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (unnamed >= 0)
        return unnamed;
#endif
    int descriptor = open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    file->named = descriptor >= 0;
    return descriptor;
}

static bool open_file(banp_file *file, const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !*path)
        return false;
    choose_names(file, path);
    file->direct = exists && !S_ISREG(old.st_mode);
    file->descriptor = file->direct ? open(path, O_WRONLY | O_CLOEXEC) : open_temporary(file);
    if (file->descriptor >= 0 && exists && !file->direct)
        (void)fchmod(file->descriptor, old.st_mode & 0777);
    return file->descriptor >= 0;
}

banp_status banp_file_begin(const char *path, banp_file **file, banp_error *error) {
    *file = calloc(1, sizeof **file);
    if (!*file)
        return BANP_FAIL_MEMORY(error);
    if (open_file(*file, path))
        return BANP_OK;
    banp_status status = fail("write", path, error);
    free(*file);
    *file = NULL;
    return status;
}

banp_status banp_file_write(banp_file *file, const void *bytes, size_t size, banp_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail("write", file->path, error);
        done += (size_t)BANP_MAX(written, 0);
    }
    return BANP_OK;
}

static bool put_in_place(banp_file *file) {
    if (fsync(file->descriptor) != 0 && errno != EINVAL)
        return false;
    char link[32];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
    if (!file->named && linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) != 0)
        return false;
    file->named = rename(file->temporary, file->path) != 0;
    return !file->named;
}

banp_status banp_file_commit(banp_file *file, banp_error *error) {
    banp_status status = file->direct || put_in_place(file) ? BANP_OK : fail("write", file->path, error);
    banp_file_discard(file);
    return status;
}

void banp_file_discard(banp_file *file) {
    if (!file)
        return;
    close(file->descriptor);
    if (file->named)
        unlink(file->temporary);
    free(file);
}

banp_status banp_file_save(const char *path, const void *bytes, size_t size, banp_error *error) {
    banp_file *file;
    BANP_TRY(banp_file_begin(path, &file, error));
    banp_status status = banp_file_write(file, bytes, size, error);
    if (status == BANP_OK)
        return banp_file_commit(file, error);
    banp_file_discard(file);
    return status;
}

/* A pipe has no size to go by, so the room doubles until the end is met. */
static banp_status read_all(FILE *stream, const char *path, size_t limit, void **bytes, size_t *size,
                            banp_error *error) {
    struct stat facts;
    size_t expected = fstat(fileno(stream), &facts) == 0 && facts.st_size > 0 ? (size_t)facts.st_size
                                                                              : BANP_MIN(limit, 65536);
    for (size_t room = expected + 1; BANP_MAX(expected, *size) <= limit;
         room = BANP_MIN(2 * room, limit) + 1) {
        char *grown = realloc(*bytes, room);
        if (!grown)
            return BANP_FAIL_MEMORY(error);
        *bytes = grown;
        *size += fread(grown + *size, 1, room - *size, stream);
        if (*size < room)
            return ferror(stream) ? fail("read", path, error) : BANP_OK;
    }
    return BANP_FAIL(error, BANP_BAD_DATA, "%s is larger than the limit of %zu bytes", path, limit);
}

banp_status banp_file_load(const char *path, size_t limit, void **bytes, size_t *size, banp_error *error) {
    *bytes = NULL;
    *size = 0;
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail("read", path, error);
    banp_status status = read_all(stream, path, BANP_MIN(limit, SIZE_MAX / 4), bytes, size, error);
    (void)fclose(stream);
    if (status != BANP_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

void banp_free(void *memory) {
    free(memory);
}
