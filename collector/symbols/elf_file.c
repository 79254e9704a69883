/* Opens ELF files and finds their debug files, on this machine only. */
#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>

static char *hex(const unsigned char *bytes, size_t size)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

static char *build_id_of(Elf *elf)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return size > 0 ? hex(bytes, size) : NULL;
}

/* A recorded build id may have been cut short. */
static bool has_build_id(Elf *elf, const char *build_id)
{
    g_autofree char *actual = build_id_of(elf);
    return actual && g_ascii_strncasecmp(actual, build_id, strlen(build_id)) == 0;
}

struct elf_file *elf_file_new(struct mapping *mapping, const char *build_id)
{
    if (!mapping)
        return NULL;
    struct elf_file *file = g_new(struct elf_file, 1);
    *file = (struct elf_file){mapping, elf_memory(mapping->bytes, mapping->size)};
    if (elf_kind(file->elf) == ELF_K_ELF && (!build_id || has_build_id(file->elf, build_id)))
        return file;
    elf_file_free(file);
    return NULL;
}

void elf_file_free(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    mapping_close(file->mapping);
    g_free(file);
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
    size_t names;
    const char *name = NULL;
    if (elf_getshdrstrndx(file->elf, &names) == 0)
        name = elf_strptr(file->elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && !strcmp(elf_file_section_name(file, header), name))
            return section;
    return NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    GElf_Shdr header;
    return (elf_file_section(file, ".debug_info", &header) ||
            elf_file_section(file, ".zdebug_info", &header)) &&
           header.sh_type != SHT_NOBITS;
}

static char **debug_folders(void)
{
    const char *extra = g_getenv("TRACK_DEBUG_PATH");
    g_autofree char *all = g_strconcat(extra ? extra : "", ":/usr/lib/debug", NULL);
    return g_strsplit(all + strspn(all, ":"), ":", -1);
}

static struct elf_file *find_by_build_id(const char *build_id)
{
    if (!build_id || strlen(build_id) <= 2)
        return NULL;
    g_auto(GStrv) folders = debug_folders();
    struct elf_file *found = NULL;
    for (char **folder = folders; *folder && !found; folder++) {
        g_autofree char *path =
            g_strdup_printf("%s/.build-id/%.2s/%s.debug", *folder, build_id, build_id + 2);
        found = elf_file_new(mapping_open(path, NULL), build_id);
    }
    return found;
}

static char *real_folder(const struct elf_file *file)
{
    g_autofree char *real = realpath(file->mapping->path, NULL);
    return g_path_get_dirname(real ? real : file->mapping->path);
}

struct debug_link {
    const struct elf_file *module;
    const char *name;
    const char *build_id;
    GElf_Word checksum;
};

static struct elf_file *follow_link(const struct debug_link *link, const char *root,
                                    const char *folder)
{
    g_autofree char *path = g_build_filename(root, folder, link->name, NULL);
    if (strcmp(path, link->module->mapping->path) == 0)
        return NULL;
    struct mapping *mapping = mapping_open(path, NULL);
    if (mapping && !link->build_id &&
        crc32_gzip_refl(0, (unsigned char *)mapping->bytes, mapping->size) != link->checksum)
        g_clear_pointer(&mapping, mapping_close);
    return elf_file_new(mapping, link->build_id);
}

static struct elf_file *find_by_link(const struct elf_file *module, const char *build_id)
{
    struct debug_link link = {.module = module, .build_id = build_id};
    link.name = dwelf_elf_gnu_debuglink(module->elf, &link.checksum);
    if (!link.name)
        return NULL;
    g_autofree char *folder = real_folder(module);
    struct elf_file *found = follow_link(&link, folder, "");
    if (!found)
        found = follow_link(&link, folder, ".debug");
    g_auto(GStrv) roots = debug_folders();
    for (char **root = roots; *root && !found; root++)
        found = follow_link(&link, *root, folder);
    return found;
}

struct elf_file *elf_file_find_debug(const struct elf_file *module, const char *build_id)
{
    if (!module)
        return find_by_build_id(build_id);
    g_autofree char *own_id = build_id_of(module->elf);
    struct elf_file *found = find_by_build_id(own_id);
    return found ? found : find_by_link(module, own_id);
}

struct elf_file *elf_file_find_shared(const struct elf_file *file, const char *name,
                                      const void *build_id, size_t build_id_size)
{
    g_autofree char *id = hex(build_id, build_id_size);
    g_autofree char *folder = real_folder(file);
    g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "/" : folder, name, NULL);
    struct elf_file *found = elf_file_new(mapping_open(path, NULL), id);
    return found ? found : find_by_build_id(id);
}
