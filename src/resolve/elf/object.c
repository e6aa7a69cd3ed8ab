#include "resolve/elf/object.h"

#include "base/containers.h"
#include "base/text.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

char *hl_build_id_text(const void *bytes, ssize_t size_bytes) {
    struct hl_text text = {0};
    for (ssize_t i = 0; i < size_bytes; i++)
        hl_text_printf(&text, "%02x", ((const uint8_t *)bytes)[i]);
    return hl_text_take(&text);
}

static char *read_build_id(Elf *handle) {
    const void *bytes = NULL;
    ssize_t size_bytes = dwelf_elf_gnu_build_id(handle, &bytes);
    return hl_build_id_text(bytes, size_bytes);
}

static void read_segments(struct hl_object *object) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(object->handle, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            arrput(object->segments, segment);
}

static void read_sections(struct hl_object *object) {
    size_t count, names_index;
    if (elf_getshdrnum(object->handle, &count) || elf_getshdrstrndx(object->handle, &names_index))
        return;
    for (size_t i = 0; i < count; i++) {
        struct hl_section section = {.handle = elf_getscn(object->handle, i)};
        if (!gelf_getshdr(section.handle, &section.header))
            break;
        const GElf_Shdr *header = &section.header;
        const char *name = elf_strptr(object->handle, names_index, header->sh_name);
        section.name = name ? name : "";
        arrput(object->sections, section);
        // Thread-local sections are templates, whose addresses may be another section's too.
        if ((header->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC) {
            struct hl_range range = {header->sh_addr, header->sh_addr + header->sh_size, i};
            arrput(object->loaded_sections, range);
        }
    }
    hl_range_map_build(&object->loaded_sections, NULL, NULL);
}

static struct hl_error *read_headers(struct hl_object *object) {
    elf_version(EV_CURRENT);
    if (object->image)
        object->handle = elf_memory(object->image, object->status.st_size);
    else if (fstat(object->fd, &object->status) != 0)
        return hl_fail("cannot read %s: %s", object->path, strerror(errno));
    else if (!S_ISREG(object->status.st_mode))
        return hl_fail("cannot read %s: it is not a regular file", object->path);
    else
        object->handle = elf_begin(object->fd, ELF_C_READ, NULL);

    if (!object->handle)
        return hl_fail("cannot read %s: %s", object->path, elf_errmsg(-1));
    if (elf_kind(object->handle) != ELF_K_ELF || !gelf_getehdr(object->handle, &object->header))
        return hl_fail("cannot read %s: it is not an ELF file", object->path);
    bool is_little_endian = object->header.e_ident[EI_DATA] == ELFDATA2LSB;
    if (is_little_endian != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        return hl_fail("cannot read %s: its byte order is not this machine's", object->path);
    read_segments(object);
    read_sections(object);
    object->build_id = read_build_id(object->handle);
    return NULL;
}

static struct hl_error *finish_opening(struct hl_object start, struct hl_object **object) {
    *object = hl_copy(&start, sizeof start);
    struct hl_error *error = read_headers(*object);
    if (error) {
        hl_object_close(*object);
        *object = NULL;
    }
    return error;
}

struct hl_error *hl_object_open(int fd, const char *path, struct hl_object **object) {
    return finish_opening((struct hl_object){.fd = fd, .path = hl_strdup(path)}, object);
}

struct hl_error *hl_object_open_image(char *image, size_t size_bytes, struct hl_object **object) {
    struct hl_object start = {
        .fd = -1, .path = hl_strdup("[image]"), .image = image, .status.st_size = size_bytes};
    return finish_opening(start, object);
}

void hl_object_close(struct hl_object *object) {
    if (!object)
        return;
    elf_end(object->handle);
    if (object->fd >= 0)
        close(object->fd);
    arrfree(object->sections);
    arrfree(object->loaded_sections);
    arrfree(object->segments);
    free(object->image);
    free(object->build_id);
    free(object->path);
    free(object);
}

bool hl_object_is_intact(struct hl_object *object) {
    if (object->image)
        return true;
    struct stat now;
    if (fstat(object->fd, &now) != 0 || now.st_size != object->status.st_size)
        return false;
    if (now.st_mtim.tv_sec == object->status.st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == object->status.st_mtim.tv_nsec)
        return true;

    // Touched, or overwritten with the same build: the build id tells.
    Elf *current = elf_begin(object->fd, ELF_C_READ, NULL);
    HL_AUTO_FREE char *build_id = read_build_id(current);
    elf_end(current);
    if (!*build_id || strcmp(build_id, object->build_id) != 0)
        return false;
    object->status = now;
    return true;
}

bool hl_object_read(struct hl_object *object, uint64_t offset, void *bytes, size_t size_bytes) {
    uint64_t file_size_bytes = object->status.st_size;
    if (offset > file_size_bytes || size_bytes > file_size_bytes - offset)
        return false;
    if (object->image) {
        memcpy(bytes, object->image + offset, size_bytes);
        return true;
    }
    for (size_t done = 0; done < size_bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(object->fd, (char *)bytes + done, size_bytes - done, offset + done));
        if (count <= 0)
            return false;
        done += count;
    }
    return hl_object_is_intact(object);
}

const struct hl_section *hl_section_named(const struct hl_object *object, const char *name) {
    for (size_t i = 0; i < arrlenu(object->sections); i++) {
        const struct hl_section *section = &object->sections[i];
        if (section->header.sh_type != SHT_NOBITS && strcmp(section->name, name) == 0)
            return section;
    }
    return NULL;
}

const struct hl_section *hl_section_of_type(const struct hl_object *object, uint32_t type) {
    for (size_t i = 0; i < arrlenu(object->sections); i++)
        if (object->sections[i].header.sh_type == type)
            return &object->sections[i];
    return NULL;
}

const struct hl_section *hl_section_numbered(const struct hl_object *object, size_t index) {
    return index < arrlenu(object->sections) ? &object->sections[index] : NULL;
}

const struct hl_section *hl_section_at(const struct hl_object *object, uint64_t address) {
    const struct hl_range *range = hl_range_at(object->loaded_sections, address);
    return range ? &object->sections[range->item] : NULL;
}

const struct hl_section *hl_debug_section(const struct hl_object *object, const char *name) {
    HL_AUTO_FREE char *usual_name = hl_format(".debug_%s", name);
    HL_AUTO_FREE char *gnu_compressed_name = hl_format(".zdebug_%s", name);
    const struct hl_section *section = hl_section_named(object, usual_name);
    return section ? section : hl_section_named(object, gnu_compressed_name);
}

Elf_Data *hl_section_data(struct hl_object *object, const struct hl_section *section) {
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    return data && data->d_buf && data->d_size && hl_object_is_intact(object) ? data : NULL;
}

bool hl_object_has_code_at(const struct hl_object *object, uint64_t address) {
    const struct hl_section *section = hl_section_at(object, address);
    return section && section->header.sh_flags & SHF_EXECINSTR;
}
