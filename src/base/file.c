#include "base/file.h"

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

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

/* The bytes go to a file in the target's folder, which is renamed over the target. Where the system allows,
 * that file has no name until it is whole, so a killed process leaves nothing behind. */
struct banp_file {
    int descriptor;
    bool direct, named;
    char path[PATH_MAX], temporary[PATH_MAX + 64];
    char folder[PATH_MAX]; /* ends in a slash */
};

static banp_status fail(const char *verb, const char *path, banp_error *error) {
    return BANP_FAIL(error, errno == ENOMEM ? BANP_NO_MEMORY : BANP_IO_ERROR, "cannot %s %s: %s", verb, path,
                     strerror(errno));
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool lists_own_descriptors(const char *folder) {
    return is_same_file(folder, "/dev/fd") || is_same_file(folder, "/proc/self/fd") ||
           is_same_file(folder, "/proc/thread-self/fd");
}

/* The links in such a folder lead to open files, whatever names those may have. */
static bool lists_descriptors(const char *folder) {
#ifdef __linux__
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
#else
    return lists_own_descriptors(folder);
#endif
}

/* Sets the file's path and folder to where `path` leads: a descriptor, or a name that need not exist. */
static bool follow_links(banp_file *file, const char *path) {
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX];
    file->folder[0] = 0;
    for (int links = 0; links <= MOST_LINKS; links++, path = target) {
        if (snprintf(file->path, PATH_MAX, "%s%s", *path == '/' ? "" : file->folder, path) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        const char *slash = strrchr(file->path, '/');
        (void)snprintf(file->folder, PATH_MAX, "%.*s", slash ? (int)(slash - file->path) + 1 : 2,
                       slash ? file->path : "./");
        ssize_t length =
            lists_descriptors(file->folder) ? -1 : readlink(file->path, target, sizeof target - 1);
        if (length < 0)
            return true;
        target[length] = 0;
    }
    errno = ELOOP;
    return false;
}

static bool is_stream(const banp_file *file) {
    struct stat facts;
    return lists_descriptors(file->folder) || (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode));
}

bool banp_file_is_stream(const char *path) {
    banp_file file;
    return follow_links(&file, path) && is_stream(&file);
}

/* A copy of a descriptor shares its position with all else that writes to it, and may be a socket. */
static int open_stream(const banp_file *file) {
    if (!lists_own_descriptors(file->folder))
        return open(file->path, O_WRONLY | O_CLOEXEC | (lists_descriptors(file->folder) ? O_APPEND : 0));
    const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
    char *end;
    long number = strtol(name, &end, 10);
    int flags = end > name && !*end && number >= 0 && number <= INT_MAX ? fcntl((int)number, F_GETFL) : -1;
    if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
        return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
    errno = EBADF;
    return -1;
}

static int open_temporary(banp_file *file) {
    (void)snprintf(file->temporary, sizeof file->temporary, "%s.banp-%d-%lx", file->folder, (int)getpid(),
                   (unsigned long)(uintptr_t)file);
#ifdef O_TMPFILE
    int unnamed =
        access("/proc/self/fd", X_OK) == 0 ? open(file->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
    if (unnamed >= 0)
        return unnamed;
#endif
    int descriptor = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    file->named = descriptor >= 0;
    return descriptor;
}

static bool open_file(banp_file *file, const char *path) {
    if (!follow_links(file, path))
        return false;
    file->direct = is_stream(file);
    if (file->direct)
        return (file->descriptor = open_stream(file)) >= 0;
    struct stat old;
    bool exists = stat(path, &old) == 0; /* of `path`, so that the system may forbid one of its links */
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !*path)
        return false;
    file->descriptor = open_temporary(file);
    if (file->descriptor >= 0 && exists)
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

static bool write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)BANP_MAX(written, 0);
    }
    return true;
}

banp_status banp_file_write(banp_file *file, const void *bytes, size_t size, banp_error *error) {
    return write_all(file->descriptor, bytes, size) ? BANP_OK : fail("write", file->path, error);
}

/* Some file systems cannot sync. */
static bool sync_descriptor(int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL;
}

/* A rename is on the disk only once its folder is. One that may be written but not read cannot be synced. */
static bool sync_folder(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool synced = sync_descriptor(descriptor);
    close(descriptor);
    return synced;
}

/* The room is claimed first, so that a full disk leaves the old bytes as they were. */
static bool copy_bytes(int from, int to) {
    off_t size = lseek(from, 0, SEEK_END);
#ifdef __linux__
    if (size > 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT))
        return false;
#endif
    char block[1 << 14];
    for (off_t done = 0; done < size;) {
        ssize_t count = pread(from, block, sizeof block, done);
        if (count <= 0 || !write_all(to, block, (size_t)count))
            return false;
        done += count;
    }
    return ftruncate(to, size) == 0 && sync_descriptor(to);
}

/* For a file that may be written but not replaced: a mount point, or another's in a sticky folder. */
static bool overwrite(const banp_file *file) {
    int target = open(file->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    if (target < 0)
        return false;
    bool copied = copy_bytes(file->descriptor, target);
    close(target);
    return copied;
}

static bool put_in_place(banp_file *file) {
    if (!sync_descriptor(file->descriptor))
        return false;
    char link[32];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
    if (!file->named && linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) != 0)
        return false;
    file->named = rename(file->temporary, file->path) != 0;
    return file->named ? (errno == EBUSY || errno == EPERM) && overwrite(file) : sync_folder(file->folder);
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
