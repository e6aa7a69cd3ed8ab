#include "fixtures.h"

#include <elf.h>
#include <unistd.h>

static void build(const char *flags) {
    write_source("p.c", "int puts(const char *), table[4];\n"
                        "static inline void leaf(int x) { if (table[x]) puts(\"leaf\"); }\n"
                        "static inline void middle(int x) { leaf(x); leaf(x + 1); }\n"
                        "int work(int x) { while (x--) middle(x); return table[0]; }\n"
                        "__asm__(\".pushsection .text; label: nop; .popsection\");\n");
    must_run("gcc -g -O2 -fPIC -shared -Wl,-z,noseparate-code,-z,norelro %s p.c -o p", flags);
}

static struct hl_error *try_to_open(const char *name, struct hl_elf **elf) {
    const char *path = scratch_path(name);
    return hl_elf_open(open(path, O_RDONLY | O_CLOEXEC), path, "", elf);
}

TEST(what_is_not_elf_is_refused_with_a_reason) {
    must_run("echo '#!/bin/sh' > script && touch empty && mkdir folder");
    struct hl_elf *elf;
    assert_fails_with(try_to_open("script", &elf), "script: it is not an ELF file");
    assert_fails_with(try_to_open("empty", &elf), "empty: ");
    assert_fails_with(try_to_open("folder", &elf), "not a regular file");
    assert_fails_with(try_to_open("absent", &elf), "absent: ");
    assert_fails_with(hl_elf_open_image("plain text", "", &elf), "not an ELF file");
}

TEST(the_descriptor_is_closed_on_failure) {
    write_source("text", "text");
    int fd = open(scratch_path("text"), O_RDONLY | O_CLOEXEC);
    struct hl_elf *elf;
    assert_fails_with(hl_elf_open(fd, "text", "", &elf), "not an ELF file");
    assert_int_equal(fcntl(fd, F_GETFD), -1);
}

static void assert_knows_nothing(struct hl_elf *elf, uint64_t address) {
    char byte;
    assert_string_equal(function_name(elf, address), "(nothing)");
    assert_string_equal(frames_text(elf, address), "");
    assert_false(hl_elf_read(elf, address, &byte, 1));
}

TEST(a_file_truncated_before_use_gives_no_answers) {
    build("");
    uint64_t work = nm_address("p", "work");
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    must_run("truncate -s 0 p");
    assert_knows_nothing(elf, work);
}

TEST(a_file_overwritten_with_another_build_gives_no_answers) {
    build("-Wl,--build-id=0x22222222");
    must_run("mv p other");
    build("-Wl,--build-id=0x11111111");
    must_run("touch -d yesterday p");
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    must_run("cat other > p");
    assert_knows_nothing(elf, nm_address("p", "work"));
}

TEST(what_was_loaded_outlives_truncation) {
    build("");
    uint64_t work = nm_address("p", "work");
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    const char *name = function_name(elf, work), *frames = frames_text(elf, work);
    must_run("truncate -s 0 p");
    assert_string_equal(name, "work");
    assert_contains(frames, "work p.c:4");
    assert_string_equal(frames_text(elf, work), frames);
}

TEST(a_touched_or_deleted_file_still_answers) {
    build("-Wl,--build-id");
    uint64_t work = nm_address("p", "work");
    AUTO_ELF struct hl_elf *elf = open_elf("p");
    must_run("touch -d yesterday p && rm p");
    assert_string_equal(function_name(elf, work), "work");
}

// Half of the damage goes to a section chosen evenly, so that small ones get their share.
static size_t choose_offset(const char *file, size_t size_bytes, uint64_t *seed) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    memcpy(&header, file, sizeof header);
    memcpy(&section, file + header.e_shoff + next_random(seed) % header.e_shnum * sizeof section,
           sizeof section);
    if (next_random(seed) % 2 || !section.sh_size)
        return next_random(seed) % size_bytes;
    return (section.sh_offset + next_random(seed) % section.sh_size) % size_bytes;
}

static void write_damaged_copy(const char *file, size_t size_bytes, uint64_t seed) {
    HL_AUTO_FREE char *copy = hl_copy(file, size_bytes);
    for (uint64_t count = 1 + next_random(&seed) % 12; count; count--) {
        size_t offset = choose_offset(file, size_bytes, &seed);
        size_t length = next_random(&seed) % 4 ? 1 : HL_MIN(8, size_bytes - offset);
        const int values[] = {0, 0xff, copy[offset] + 1, (uint8_t)next_random(&seed)};
        memset(copy + offset, values[next_random(&seed) % HL_COUNT_OF(values)], length);
    }
    bool is_cut = next_random(&seed) % 20 == 0;
    unlink(scratch_path("damaged"));
    write_file(scratch_path("damaged"), copy,
               is_cut ? next_random(&seed) % size_bytes : size_bytes);
}

static size_t length_of(const char *string) {
    return string ? strlen(string) : 0;
}

// Returns the length of all names, so that each is read to its end.
static size_t ask_everything(struct hl_elf *elf, size_t size_bytes) {
    uint64_t address;
    size_t length = 0;
    assert_non_null(hl_elf_build_id(elf));
    assert_non_null(hl_elf_architecture(elf));
    hl_elf_exported_address(elf, "work", &address);
    for (uint64_t offset = 0; offset < size_bytes; offset += 5) {
        if (!hl_elf_address_of_offset(elf, offset, &address))
            continue;
        struct hl_elf_symbol symbol;
        if (hl_elf_function_at(elf, address, &symbol)) {
            assert_true(address - symbol.start < symbol.size_bytes);
            length += length_of(symbol.name);
            char code[8];
            hl_elf_read(elf, address, code, sizeof code);
        }
        if (hl_elf_symbol_at(elf, address, &symbol))
            length += strlen(symbol.name);
        const struct hl_elf_frame *frames;
        for (size_t i = hl_elf_frames_at(elf, address, &frames); i-- > 0;)
            length += length_of(frames[i].name) + length_of(frames[i].file);
    }
    return length;
}

TEST(random_damage_gives_errors_or_answers_and_never_a_crash) {
    enum {
        ROUNDS = 1500
    };
    const char *flags[] = {"-gdwarf-5", "-gdwarf-4", "-gz", "-s"};
    for (size_t i = 0; i < HL_COUNT_OF(flags); i++) {
        build(flags[i]);
        size_t size_bytes, answered = 0;
        const char *file = read_file(scratch_path("p"), &size_bytes);
        for (uint64_t round = 0; round < ROUNDS; round++) {
            write_damaged_copy(file, size_bytes, i * ROUNDS + round);
            AUTO_ELF struct hl_elf *elf = NULL;
            hl_error_destroy(try_to_open("damaged", &elf));
            answered += elf && ask_everything(elf, size_bytes);
        }
        assert_between(answered, ROUNDS * 0.5, ROUNDS - 1);
    }
}

RUN_TESTS(cmocka_unit_test(what_is_not_elf_is_refused_with_a_reason),
          cmocka_unit_test(the_descriptor_is_closed_on_failure),
          cmocka_unit_test(a_file_truncated_before_use_gives_no_answers),
          cmocka_unit_test(a_file_overwritten_with_another_build_gives_no_answers),
          cmocka_unit_test(what_was_loaded_outlives_truncation),
          cmocka_unit_test(a_touched_or_deleted_file_still_answers),
          cmocka_unit_test(random_damage_gives_errors_or_answers_and_never_a_crash))
