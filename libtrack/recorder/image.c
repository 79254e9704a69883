/* Program headers, notes and symbol tables of loaded images. */
#include "recorder/image.h"

#include "recorder/system.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

enum { VERSION_HIDDEN = 0x8000 };

const struct link_map *image_at(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

/* A program that names _r_debug has a stale copy of it, so the list is found from our own place. */
const struct link_map *image_first(void)
{
    const struct link_map *image = image_at(_DYNAMIC);
    while (image && image->l_prev)
        image = image->l_prev;
    return image;
}

struct address_range image_range(const struct link_map *image)
{
    struct dl_find_object found;
    if (!image || _dl_find_object(image->l_ld, &found) != 0)
        return (struct address_range){0, 0};
    uintptr_t start = (uintptr_t)found.dlfo_map_start;
    return (struct address_range){start, (uintptr_t)found.dlfo_map_end - start};
}

const image_segment *image_segments(const struct link_map *image, size_t *count)
{
    /* The executable's segments need not be adjacent, so its range may not start at its header. */
    if (!image->l_name[0]) {
        *count = getauxval(AT_PHNUM);
        return (const image_segment *)getauxval(AT_PHDR);
    }
    const ElfW(Ehdr) *header = (const void *)image_range(image).start;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(image_segment) > (size_t)getpagesize()) {
        *count = 0;
        return NULL;
    }
    *count = header->e_phnum;
    return (const void *)((const char *)header + header->e_phoff);
}

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static const uint8_t *note_in(uintptr_t at, const image_segment *segment, const char *owner,
                              uint32_t type, size_t *bytes)
{
    size_t owner_bytes = strlen(owner) + 1;
    uintptr_t end = at + segment->p_memsz, unit = segment->p_align == 8 ? 8 : 4;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const void *)at;
        uintptr_t contents = round_up((uintptr_t)(note + 1) + note->n_namesz, unit);
        at = round_up(contents + note->n_descsz, unit);
        if (at <= end && note->n_type == type && note->n_namesz == owner_bytes &&
            memcmp(note + 1, owner, owner_bytes) == 0) {
            *bytes = note->n_descsz;
            return (const uint8_t *)contents;
        }
    }
    return NULL;
}

const uint8_t *image_note(const struct link_map *image, const char *owner, uint32_t type,
                          size_t *bytes)
{
    size_t count;
    const image_segment *segments = image_segments(image, &count);
    const uint8_t *found = NULL;
    for (size_t i = 0; i < count && !found; i++)
        if (segments[i].p_type == PT_NOTE)
            found = note_in(image->l_addr + segments[i].p_vaddr, &segments[i], owner, type, bytes);
    return found;
}

/* The kernel knows the file behind a mapping, wherever the program has moved to since. */
static bool ask_kernel_for_path(const struct link_map *image, char *buffer, size_t size)
{
    size_t count;
    const image_segment *segment = image_segments(image, &count);
    for (; count && segment->p_type != PT_LOAD; count--)
        segment++;
    if (!count)
        return false;
    uintptr_t page = (uintptr_t)getpagesize(), start = image->l_addr + segment->p_vaddr;
    char link[sizeof "/proc/self/map_files/0123456789abcdef-0123456789abcdef"];
    char *end = write_number(stpcpy(link, "/proc/self/map_files/"), start / page * page, 16);
    write_number(stpcpy(end, "-"), round_up(start + segment->p_filesz, page), 16);
    return system_read_link(link, buffer, size);
}

const char *image_path(const struct link_map *image, char *buffer, size_t size)
{
    const char *name = image->l_name;
    if (name[0] == '/')
        return name;
    if (ask_kernel_for_path(image, buffer, size))
        return buffer;
    if (!name[0])
        return system_read_link("/proc/self/exe", buffer, size) ? buffer : name;
    size_t name_bytes = strlen(name) + 1;
    if (!strchr(name, '/') || name_bytes >= size ||
        syscall(SYS_getcwd, buffer, size - name_bytes) < 0)
        return name;
    stpcpy(stpcpy(buffer + strlen(buffer), "/"), name);
    return buffer;
}

uintptr_t image_number(const struct link_map *image, long tag)
{
    for (const ElfW(Dyn) *entry = image->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates these entries only where the section is writable. */
void *image_table(const struct link_map *image, long tag)
{
    uintptr_t address = image_number(image, tag);
    return (void *)(address && address < image->l_addr ? address + image->l_addr : address);
}

struct symbol_tables {
    image_symbol *symbols;
    const char *names;
    const uint16_t *versions;
};

/* Not strcmp: a sanitizer's version of it cannot be called this early. */
static bool is_named(const struct symbol_tables *tables, size_t index, const char *name)
{
    const image_symbol *symbol = &tables->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF ||
        (tables->versions && tables->versions[index] & VERSION_HIDDEN))
        return false;
    const char *own = tables->names + symbol->st_name;
    for (; *own && *own == *name; own++)
        name++;
    return *own == *name;
}

static image_symbol *find_by_gnu_hash(const struct symbol_tables *tables, const uint32_t *table,
                                      const char *name)
{
    uint32_t hash = 5381;
    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    uint32_t bucket_count = table[0], first_symbol = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + filter_words * (sizeof(uintptr_t) / sizeof *table);
    const uint32_t *chain = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chain[index - first_symbol];
        if ((link | 1) == (hash | 1) && is_named(tables, index, name))
            return &tables->symbols[index];
        if (link & 1)
            break;
    }
    return NULL;
}

static image_symbol *find_symbol(const struct link_map *image, const char *name)
{
    struct symbol_tables tables = {image_table(image, DT_SYMTAB), image_table(image, DT_STRTAB),
                                   image_table(image, DT_VERSYM)};
    if (!tables.symbols || !tables.names)
        return NULL;
    const uint32_t *gnu_hash = image_table(image, DT_GNU_HASH);
    if (gnu_hash)
        return find_by_gnu_hash(&tables, gnu_hash, name);
    const uint32_t *old_hash = image_table(image, DT_HASH);
    for (uint32_t index = 0; old_hash && index < old_hash[1]; index++)
        if (is_named(&tables, index, name))
            return &tables.symbols[index];
    return NULL;
}

image_symbol *image_find_function(const struct link_map *image, const char *name)
{
    image_symbol *symbol = find_symbol(image, name);
    int type = symbol ? ELF64_ST_TYPE(symbol->st_info) : STT_NOTYPE;
    return type == STT_FUNC || type == STT_GNU_IFUNC ? symbol : NULL;
}

const void *image_find_variable(const struct link_map *image, const char *name)
{
    const image_symbol *symbol = find_symbol(image, name);
    bool is_variable = symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
    return is_variable ? (const void *)(image->l_addr + symbol->st_value) : NULL;
}
