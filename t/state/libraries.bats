#!/usr/bin/env bats
# Versions of LMDB whose internals are not known: refused at build time and at run time.
load ../lib/common

setup_file() {
    cc -shared -fPIC -o "$BATS_FILE_TMPDIR/versions.so" "$BATS_TEST_DIRNAME/versions.c"
}

# with_version VERSION COMMAND...: LMDB claims to be that version. The command is the one that
# `make test` links against shared libraries.
with_version() {
    env LMDB="$1" LD_PRELOAD="$BATS_FILE_TMPDIR/versions.so" \
        ASAN_OPTIONS=verify_asan_link_order=0 "${RM_BIN:-$ROOT/build/bin}/../shared/$2" "${@:3}"
}

# compile_with HEADER MACRO VALUE SOURCE: the library's header gives the macro that value.
compile_with() {
    printf '#include_next <%s>\n#undef %s\n#define %s %s\n' "$1" "$2" "$2" "$3" >"$1"
    cc -std=c11 -D_GNU_SOURCE -I. -I"$ROOT/libcore" -fsyntax-only "$ROOT/libcore/$4"
}

@test "an unknown LMDB is exit 3 with its version, and no state is touched or made" {
    node a 8 >cluster.json
    rm-load cluster.json
    cp state before
    for version in 0.9.23 0.9.70 0.10.24 1.9.24; do
        for command in rm-list rm-dispatch "rm-load -s new/state cluster.json"; do
            # shellcheck disable=SC2086 # the command has its arguments
            run -3 with_version "$version" $command
            has "$output" "cannot be used with LMDB $version"
        done
    done
    rm-state dump >saved
    run -3 with_version 1.0.0 rm-state restore --force saved
    has "$output" "LMDB 0.9.24 to 0.9.69"
    cmp state before
    [ ! -e new ]
    with_version 0.9.69 rm-state check
}

@test "the header of an unknown version stops the build, and the known ones are named" {
    compile_with lmdb.h MDB_VERSION_PATCH 33 store/pages.c
    run -1 compile_with lmdb.h MDB_VERSION_PATCH 70 store/pages.c
    has "$output" "LMDB 0.9.24 to 0.9.69"
}
