/* Copies who may read and write a file. */
#include <file_access.h>

#include <glib.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

void file_copy_access(const char *model, int file)
{
    struct stat status;
    if (stat(model, &status) != 0)
        return;
    /* A list that the folder handed down would take effect along with the group's bits. */
    fremovexattr(file, ACCESS_LIST);
    gboolean shares_with_group = fchown(file, status.st_uid, status.st_gid) == 0 ||
                                 fchown(file, (uid_t)-1, status.st_gid) == 0;
    g_autofree char *list = g_malloc(XATTR_SIZE_MAX);
    ssize_t bytes = getxattr(model, ACCESS_LIST, list, XATTR_SIZE_MAX);
    if (shares_with_group && bytes > 0)
        shares_with_group = fsetxattr(file, ACCESS_LIST, list, (size_t)bytes, 0) == 0;
    /* Another group gets no more than everyone has. */
    mode_t withheld = shares_with_group ? 0 : S_IRWXG & ~((status.st_mode & S_IRWXO) << 3);
    fchmod(file, status.st_mode & ACCESSPERMS & ~withheld);
}
