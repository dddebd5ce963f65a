/* Preloaded, this makes LMDB claim the version in $LMDB. */
#include <lmdb.h>
#include <stdlib.h>

static int next_number(char **text)
{
    if (!*text)
        abort();
    return (int)strtol(*text + (**text == '.'), text, 10);
}

char *mdb_version(int *major, int *minor, int *patch)
{
    char *rest = getenv("LMDB");
    *major = next_number(&rest);
    *minor = next_number(&rest);
    *patch = next_number(&rest);
    return getenv("LMDB");
}
