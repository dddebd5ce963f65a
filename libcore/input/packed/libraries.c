#include "input/packed/libraries.h"

#include <dlfcn.h>
#include <stdio.h>

#ifndef ZLIB_SONAME
#define ZLIB_SONAME "libz.so.1"
#endif
#ifndef LIBARCHIVE_SONAME
#define LIBARCHIVE_SONAME "libarchive.so.13"
#endif

struct zlib zlib;
struct libarchive libarchive;

static bool fail_library(struct input_file *file, const char *name)
{
    return fail_system(file->reading->error, "%s: reading this needs %s: %s", file->name, name,
                       dlerror());
}

bool zlib_load(struct input_file *file)
{
    if (zlib.loaded)
        return true;
    void *handle = dlopen(ZLIB_SONAME, RTLD_LAZY);
    bool found = handle != NULL;
#define FIND(name) found = found && (zlib.name = (__typeof__(zlib.name))dlsym(handle, #name));
    ZLIB_FUNCTIONS(FIND)
#undef FIND
    zlib.loaded = found;
    return found || fail_library(file, "zlib");
}

bool libarchive_load(struct input_file *file)
{
    if (libarchive.handle)
        return true;
    void *handle = dlopen(LIBARCHIVE_SONAME, RTLD_LAZY);
    bool found = handle != NULL;
#define FIND(name)                                                                                 \
    found =                                                                                        \
        found && (libarchive.name = (__typeof__(libarchive.name))dlsym(handle, "archive_" #name));
    LIBARCHIVE_FUNCTIONS(FIND)
#undef FIND
    libarchive.handle = found ? handle : NULL;
    return found || fail_library(file, "libarchive");
}

/* A library that was built without a filter warns, and would run a program in its place. */
bool libarchive_support(struct input_file *file, struct archive *archive, const char *sort,
                        const char *name)
{
    typedef int support_function(struct archive *);
    char symbol[64];
    snprintf(symbol, sizeof symbol, "archive_read_support_%s_%s", sort, name);
    support_function *support = (support_function *)dlsym(libarchive.handle, symbol);
    return (support && support(archive) == ARCHIVE_OK) ||
           fail_system(file->reading->error, "%s: this system's libarchive cannot read %s",
                       file->name, name);
}
