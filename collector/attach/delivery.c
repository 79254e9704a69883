/* Where the process cannot read the installed recorder, it gets a copy for a moment. */
#include "attach/delivery.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wire/recorder.h>

/* No link in there can lead out of the process's own root. */
static int open_as_seen(const struct target *target, const char *path, int flags)
{
    g_autofree char *link = thread_path(target->memory.tid, "root");
    int root = open(link, O_PATH | O_CLOEXEC);
    if (root < 0)
        return -1;
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int file = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    close(root);
    return file;
}

static bool is_open_to_all(const char *path, mode_t rights)
{
    struct stat status;
    g_autofree char *parent = g_path_get_dirname(path);
    return stat(path, &status) == 0 && (status.st_mode & rights) == rights &&
           (g_str_equal(parent, path) || is_open_to_all(parent, S_IXOTH));
}

static bool can_read(const struct target *target, const char *recorder)
{
    g_autofree char *root = thread_path(target->memory.tid, "root");
    g_autofree char *seen = g_strconcat(root, recorder, NULL);
    return !target->is_stranger ||
           (paths_are_one_file(seen, recorder) && is_open_to_all(recorder, S_IROTH));
}

/* Anyone may write to such a place, so nothing in it is reached by its name twice. */
static bool copy_into(int parent, const char *name, const char *recorder)
{
    enum { MODE = 0755, MOST_BYTES = 1 << 30 };
    struct stat status;
    int folder = openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    bool is_ours = folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                   fchmod(folder, MODE) == 0;
    int files[] = {
        open(recorder, O_RDONLY | O_CLOEXEC),
        is_ours ? openat(folder, WIRE_RECORDER_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, MODE)
                : -1,
        folder};
    bool is_copied = fstat(files[0], &status) == 0 && fchmod(files[1], MODE) == 0 &&
                     sendfile(files[1], files[0], NULL, MOST_BYTES) == status.st_size;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return is_copied;
}

static bool deliver_to(struct delivery *delivery, const struct target *target, const char *place,
                       const char *recorder)
{
    struct statvfs mount;
    g_autofree char *token = g_uuid_string_random();
    delivery->parent = open_as_seen(target, place, O_DIRECTORY);
    if (delivery->parent < 0)
        return false;
    delivery->folder = g_strconcat("libtrack-", token, NULL);
    delivery->path = g_build_filename(place, delivery->folder, WIRE_RECORDER_FILE, NULL);
    if (fstatvfs(delivery->parent, &mount) == 0 && !(mount.f_flag & ST_NOEXEC) &&
        mkdirat(delivery->parent, delivery->folder, S_IRWXU) == 0 &&
        copy_into(delivery->parent, delivery->folder, recorder))
        return true;
    delivery_end(delivery);
    return false;
}

bool delivery_begin(struct delivery *delivery, const struct target *target, const char *recorder,
                    GError **error)
{
    static const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm"};
    *delivery = (struct delivery){0};
    if (can_read(target, recorder)) {
        delivery->path = g_strdup(recorder);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (deliver_to(delivery, target, places[i], recorder))
            return true;
    return target_refuse(error,
                         "it cannot read %s, as another user's or in another mount namespace, and "
                         "has no /tmp that could take a copy; make that file visible to it",
                         recorder);
}

void delivery_end(struct delivery *delivery)
{
    if (delivery->folder) {
        int folder =
            openat(delivery->parent, delivery->folder, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder >= 0) {
            unlinkat(folder, WIRE_RECORDER_FILE, 0);
            close(folder);
        }
        unlinkat(delivery->parent, delivery->folder, AT_REMOVEDIR);
        close(delivery->parent);
    }
    g_clear_pointer(&delivery->folder, g_free);
    g_clear_pointer(&delivery->path, g_free);
}
