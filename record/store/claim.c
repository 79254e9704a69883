/* Locks the output file and replaces it atomically. */
#include "store/claim.h"

#include "store/format.h"

#include <errno.h>
#include <fcntl.h>
#include <file_access.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A byte that SQLite never locks. */
static const struct flock WRITER_LOCK = {.l_type = F_WRLCK, .l_start = 0, .l_len = 1};

static const char BUSY[] = "another run is writing it; choose another output";

/* What SQLite keeps beside a database, and would apply to any other that took its name. */
static const char *const COMPANIONS[] = {"-wal", "-shm", "-journal"};

bool claim_is_held(int file)
{
    struct flock lock = WRITER_LOCK;
    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* A file system without locks cannot tell, and is no reason to refuse. */
static bool try_lock(int file)
{
    return fcntl(file, F_OFD_SETLK, &WRITER_LOCK) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool is_at(int file, const char *path)
{
    struct stat opened, named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* These give the reason for refusing, or NULL. */
static const char *open_target(struct claim *claim, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return "it is not a regular file";
    claim->target_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (claim->target_file < 0)
        return g_strerror(errno);
    /* If the name moved on since we opened it, another run has just put its record there. */
    if (!try_lock(claim->target_file) || !is_at(claim->target_file, path))
        return BUSY;
    claim->made_target = !exists;
    claim->target = realpath(path, NULL);
    if (!claim->target)
        return g_strerror(errno);
    enum file_kind kind = format_inspect(claim->target_file).kind;
    if (kind == FILE_FOREIGN || kind == FILE_OTHER_DATABASE)
        return "it exists and is not a libtrack record; remove it or choose another output";
    return NULL;
}

static const char *open_draft(struct claim *claim)
{
    g_autofree char *folder = g_path_get_dirname(claim->target);
    g_autofree char *draft = g_build_filename(folder, ".track-XXXXXX", NULL);
    claim->draft_file = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
    if (claim->draft_file < 0)
        return g_strerror(errno);
    try_lock(claim->draft_file);
    claim->draft = g_steal_pointer(&draft);
    return NULL;
}

struct claim *claim_take(const char *path, GError **error)
{
    struct claim *claim = g_new(struct claim, 1);
    *claim = (struct claim){.target_file = -1, .draft_file = -1};
    const char *refusal = open_target(claim, path) ?: open_draft(claim);
    if (!refusal)
        return claim;
    g_set_error(error, RECORD_ERROR, refusal == BUSY ? CLAIM_BUSY : 0, "cannot write %s: %s", path,
                refusal);
    claim_release(claim);
    return NULL;
}

/* Removes those of `to`, and gives it those of `from`, which may be NULL. */
static void move_companions(const char *from, const char *to)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMPANIONS); i++) {
        g_autofree char *old_name = from ? g_strconcat(from, COMPANIONS[i], NULL) : NULL;
        g_autofree char *new_name = g_strconcat(to, COMPANIONS[i], NULL);
        if (!from || rename(old_name, new_name) != 0)
            unlink(new_name);
    }
}

/* SQLite would give these the record's mode, but not its group or access list. */
static void create_companion(const char *target, const char *suffix)
{
    g_autofree char *name = g_strconcat(target, suffix, NULL);
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    file_copy_access(target, file);
    close(file);
}

/* A link leaves no moment at which the name is free, but not every file system has them. */
static bool set_older_aside(struct claim *claim)
{
    g_autofree char *older = g_strconcat(claim->draft, "-older", NULL);
    if (link(claim->target, older) != 0 && rename(claim->target, older) != 0)
        return false;
    move_companions(claim->target, older);
    claim->older = g_steal_pointer(&older);
    return true;
}

static bool move_older(struct claim *claim, const char *to)
{
    if (rename(claim->older, to) != 0)
        return false;
    move_companions(claim->older, to);
    return true;
}

/* This comes first, so that whoever sees the new record can find the older one. */
static bool shelve_older(struct claim *claim)
{
    if (!claim->shelf)
        return true;
    if (!move_older(claim, claim->shelf->target))
        return false;
    claim->shelf->made_target = false;
    return true;
}

bool claim_replace_target(struct claim *claim, GError **error)
{
    file_copy_access(claim->target, claim->draft_file);
    if (!set_older_aside(claim) || !shelve_older(claim) ||
        rename(claim->draft, claim->target) != 0) {
        g_set_error(error, RECORD_ERROR, 0, "cannot write %s: %s", claim->target,
                    g_strerror(errno));
        return false;
    }
    g_clear_pointer(&claim->draft, g_free);
    create_companion(claim->target, "-wal");
    create_companion(claim->target, "-shm");
    return true;
}

static void forget_older(struct claim *claim)
{
    unlink(claim->older);
    move_companions(NULL, claim->older);
    g_clear_pointer(&claim->older, g_free);
}

void claim_settle(struct claim *claim)
{
    if (!claim->older)
        return;
    claim->made_target = false;
    forget_older(claim);
    g_clear_pointer(&claim->shelf, claim_release);
    close(claim->target_file);
    claim->target_file = -1;
}

void claim_undo(struct claim *claim)
{
    if (claim->older && move_older(claim, claim->target))
        forget_older(claim);
    g_clear_pointer(&claim->older, g_free);
}

void claim_release(struct claim *claim)
{
    if (!claim)
        return;
    claim_settle(claim);
    claim_release(claim->shelf);
    if (claim->draft)
        unlink(claim->draft);
    if (claim->made_target && claim->target)
        unlink(claim->target);
    if (claim->target_file >= 0)
        close(claim->target_file);
    if (claim->draft_file >= 0)
        close(claim->draft_file);
    free(claim->target);
    g_free(claim->draft);
    g_free(claim);
}
