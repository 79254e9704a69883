/* Digests how a process was started. */
#include "launch/provenance.h"

#include "base/text.h"

#include <string.h>
#include <unistd.h>

static GHmac *begin_digest(void)
{
    g_autofree char *boot = NULL;
    if (!g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
        boot = g_uuid_string_random();
    return g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)boot, strlen(boot));
}

static char *end_digest(GHmac *digest)
{
    char *text = g_strdup(g_hmac_get_string(digest));
    g_hmac_unref(digest);
    return text;
}

static GHmac *add_text(GHmac *digest, const char *text)
{
    g_hmac_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
    return digest;
}

/* A pipe is no path, and has a new number each time. */
static GHmac *add_path(GHmac *digest, pid_t pid, const char *name)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *path = g_file_read_link(link, NULL);
    return add_text(digest, path && *path == '/' ? path : "");
}

static GHmac *add_contents(GHmac *digest, pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *contents = NULL;
    size_t bytes = 0;
    if (g_file_get_contents(path, &contents, &bytes, NULL))
        g_hmac_update(digest, (const guchar *)contents, (gssize)bytes);
    return digest;
}

struct provenance *provenance_of(pid_t pid, const char *command)
{
    g_autofree char *group = g_strdup_printf("%d", getpgid(pid));
    g_autofree char *directory = g_get_current_dir();
    GHmac *place = add_path(add_path(begin_digest(), pid, "exe"), pid, "cwd");
    struct provenance *provenance = g_new(struct provenance, 1);
    *provenance = (struct provenance){
        .boot = end_digest(begin_digest()),
        .job = end_digest(add_text(begin_digest(), group)),
        .arguments = end_digest(add_contents(place, pid, "cmdline")),
        .inputs = end_digest(add_contents(add_path(begin_digest(), pid, "fd/0"), pid, "environ")),
        .command = text_escape_invalid(command),
        .directory = text_escape_invalid(directory),
    };
    return provenance;
}

void provenance_free(struct provenance *provenance)
{
    if (!provenance)
        return;
    g_free(provenance->boot);
    g_free(provenance->job);
    g_free(provenance->arguments);
    g_free(provenance->inputs);
    g_free(provenance->command);
    g_free(provenance->directory);
    g_free(provenance);
}
