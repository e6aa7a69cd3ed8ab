// Jars and zip files for tests.
#ifndef TESTS_RESOLVE_ARCHIVE_H
#define TESTS_RESOLVE_ARCHIVE_H

#include "support/support.h"

#include <string.h>
#include <zip.h>

// Makes the archive in the scratch folder if need be, and returns its path.
static inline const char *add_to_archive(const char *archive_name, const char *entry,
                                         const char *text) {
    const char *path = scratch_path(archive_name);
    zip_t *archive = zip_open(path, ZIP_CREATE, NULL);
    check(archive, "cannot open %s", path);
    zip_source_t *source = zip_source_buffer(archive, text, strlen(text), 0);
    check(zip_file_add(archive, entry, source, ZIP_FL_OVERWRITE) >= 0 && zip_close(archive) == 0,
          "cannot write %s", path);
    return path;
}

#endif
