/* Preloaded, this makes LMDB and jansson claim the versions in $LMDB and $JANSSON. */
#include <jansson.h>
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

const char *jansson_version_str(void)
{
    return getenv("JANSSON");
}

int jansson_version_cmp(int major, int minor, int micro)
{
    char *rest = getenv("JANSSON");
    int order = next_number(&rest) - major;
    if (order == 0)
        order = next_number(&rest) - minor;
    return order ? order : next_number(&rest) - micro;
}
