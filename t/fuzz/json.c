/* The JSON skipper against jansson, and the vector scan against the portable one. */
#include "../unit/bytes.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = {data, size};
    bool valid;
    REQUIRE(bytes_scans_agree(text, piece_for(data, size)));
    if (size > 0 && (*data == '{' || *data == '['))
        REQUIRE(
            bytes_agree_with_jansson(text, piece_for(data, size), scan_for(cpu_level()), &valid));
    return 0;
}
