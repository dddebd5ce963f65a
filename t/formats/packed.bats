#!/usr/bin/env bats
# Compressed files and archives: damage anywhere is exit 2, and nothing from them is acted on.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/common

COMPRESSORS=(gzip zstd xz bzip2 lz4)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RM_STATE=$BATS_TEST_TMPDIR/state
    mkdir -p in/sub
    node a 8 >in/a.json
    node b 4 >in/sub/b
}

# loads FILE...: into a new state, they give the two nodes.
loads() {
    rm-load "$@" >/dev/null
    same "$(free_cpu)" "a=8 b=4"
    rm "$RM_STATE" "$RM_STATE-lock"
}

# damaged FILE...: exit 2, and no state is made.
damaged() {
    run -2 --separate-stderr rm-load "$@"
    has "$stderr" "damaged or cut short"
    [ ! -e "$RM_STATE" ]
}

# flip OFFSET: stdin with one bit changed. A negative offset counts from the end.
flip() {
    python3 -Sc 'import sys
data = bytearray(sys.stdin.buffer.read())
data[int(sys.argv[1])] ^= 1
sys.stdout.buffer.write(data)' "$1"
}

# offset_of FILE PATTERN N: of the Nth match.
offset_of() {
    LC_ALL=C grep -aboP "$2" "$1" | sed -n "$3s/:.*//p"
}

@test "the CRC and the length of each gzip member are verified" {
    gzip <in/a.json >first
    gzip <in/sub/b >second
    cat first second | loads
    for offset in -8 -4; do
        { flip $offset <first && cat second; } | damaged
        { cat first && flip $offset <second; } >both
        damaged both
    done
}

@test "each compression's checksum is verified" {
    cat in/a.json in/sub/b >both
    zstd <both | flip -1 | damaged
    lz4 <both | flip -1 | damaged
    bzip2 <both | flip -2 | damaged
    xz <both | flip -25 | damaged
}

@test "a later member that is cut or has a damaged header is not taken for the end" {
    for compress in "${COMPRESSORS[@]}"; do
        $compress <in/a.json >first
        $compress <in/sub/b >second
        cat first second | loads
        { cat first && flip 0 <second; } | damaged
        for size in 1 3 9 -1; do
            { cat first && head -c $size second; } | damaged
        done
    done
}

@test "anything but zeros after the end is refused" {
    for pack in "${COMPRESSORS[@]}" 'zip -q - -'; do
        cat in/a.json in/sub/b | $pack >packed
        cat packed in/a.json | damaged
    done
    { tar czf - in && head -c 700 /dev/zero; } | loads
    { tar cf - in && cat in/a.json; } | damaged
    { zip -q - in/a.json && zip -q - in/sub/b; } | damaged
}

@test "a checksum is verified around a tar, inside an archive or a folder, and around prose" {
    tar czf - in | flip -8 | damaged
    tar cf - in | zstd | flip -1 | damaged
    yes 'Only some words here.' | head -n 9999 | gzip >notes.gz
    cp notes.gz in
    loads in
    flip -8 <notes.gz >in/notes.gz
    damaged in
    has "$stderr" in/notes.gz
    tar cf - in | damaged
    zip -qr - in | damaged
}

@test "damage that breaks the syntax is named as damage" {
    python3 -Sc 'import gzip, sys
sys.stdout.buffer.write(gzip.compress(sys.stdin.buffer.read(), 0).replace(b"{", b"}"))' <in/a.json |
        damaged
}

@test "a file in a folder whose first bytes are damaged is not passed over" {
    gzip <in/a.json | flip 0 >in/more.gz
    damaged in
    rm in/more.gz
    tar cf - in/a.json | flip 0 | gzip >in/more.tgz
    damaged in
    rm in/more.tgz
    head -c 4096 /dev/zero >in/more.json
    run -2 rm-load in
}

@test "a tar with a damaged header is refused" {
    tar cf - in/a.json in/sub/b | flip 1030 | damaged
}

@test "zips of all sorts are read" {
    touch in/empty
    for options in -9 -0 -fz '-Z bzip2' '-s 64k'; do
        rm -f in.zip
        # shellcheck disable=SC2086 # an option may have a value
        zip -qr $options in.zip in
        loads in.zip
    done
    zip -qr - in | dd bs=1 status=none | loads
    # As Java writes one: a folder too is deflated, and has its sizes after it.
    python3 -Sc 'import sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED) as archive:
    archive.comment = b"taken on Monday"
    archive.writestr("in/", "")
    for name in "in/a.json", "in/empty", "in/sub/b":
        with archive.open(name, "w", force_zip64=True) as member:
            member.write(open(name, "rb").read())
    archive.writestr("last/", "")' | loads
}

@test "a zip is held against its directory, on a pipe too" {
    zip -qX in.zip in/a.json in/sub/b
    local second directory
    second=$(offset_of in.zip 'PK\x03\x04' 2)
    directory=$(offset_of in.zip 'PK\x01\x02' 1)
    # A header's signature, CRC and name; an entry's signature, CRC, size, offset and name; the end.
    for offset in $((second + 1)) $((second + 14)) $((second + 30)) $((directory + 1)) \
        $((directory + 16)) $((directory + 24)) $((directory + 42)) $((directory + 46)) -22 -12 -6; do
        flip "$offset" <in.zip >bad.zip
        damaged bad.zip
    done
    for size in "$second" "$directory" $((directory + 50)) -22 -1; do
        head -c "$size" in.zip | damaged
    done
    { head -c "$second" in.zip && tail -c +$((directory + 1)) in.zip; } | damaged
    python3 -Sc 'import zipfile
with zipfile.ZipFile("extra.zip", "w") as archive:
    archive.write("in/a.json")
    archive.write("in/sub/b")
    archive.filelist.pop()'
    damaged <extra.zip
    has "$stderr" "a member that its directory lacks"
}

@test "a zip's member is verified though nothing in it is wanted" {
    echo 'some attributes' >in/._a.json
    zip -qr0 in.zip in
    loads in.zip
    offset=$(offset_of in.zip attributes 1)
    flip "$offset" <in.zip | damaged
}

@test "no request of a stream is answered before its checksum, however long or slow it is" {
    node big 9000 '.status.allocatable.pods = 9000' | rm-load
    rm-state dump >before
    seq -f '{"group":"g%.0f","roles":[{"resources":{"cpu":1}}]}' 5000 >requests
    gzip <requests | flip -8 >bad.gz
    zip -q - requests | head -c -22 >bad.zip
    for bad in bad.gz bad.zip; do
        run -2 --separate-stderr rm-match $bad
        same "$output" ""
        run -2 --separate-stderr rm-grpcheck < <(head -c -9 $bad && sleep 0.2 && tail -c 9 $bad)
        same "$output" ""
    done
    rm-state dump | cmp - before
    same "$(gzip <requests | rm-match | grep -c allocated)" 5000
}

@test "a damaged snapshot, dump or trace changes nothing and prints nothing" {
    rm-load in/a.json
    rm-state dump >before
    rm-load in/sub/b -s other
    rm-state dump -s other | gzip | flip -8 >dump.gz
    list <in/sub/b | gzip | flip -8 >snapshot.gz
    echo '1 0 0 10 1 -1 -1 1 10 -1 1 1 1 1 1 1 -1 -1' | gzip | flip -8 >trace.gz
    for command in "rm-state restore --force dump.gz" "rm-reconcile --allow-empty snapshot.gz" \
        "rm-sim --cluster in trace.gz"; do
        # shellcheck disable=SC2086 # the command has its arguments
        run -2 --separate-stderr $command
        same "$output" ""
        has "$stderr" "damaged"
    done
    rm-state dump | cmp - before
}

@test "what macOS adds to an archive is passed over" {
    mkdir -p __MACOSX/in
    printf '\0\5\26\7\0\2\0\0Mac OS X' | tee in/._a.json >__MACOSX/in/._a.json
    node c 1 | tee in/.DS_Store in/._c.json >__MACOSX/c.json
    tar czf - in __MACOSX | loads
    zip -qr - in __MACOSX | loads
    loads .
    loads in/._a.json in/a.json in/sub/b
}

@test "a command loads only the libraries that its input needs" {
    loaded() {
        LD_DEBUG=files rm-load "$1" 2>&1 | grep -oE 'file=lib(z|archive)\.so[.0-9]* .*dynamically' |
            cut -d. -f1 | paste -sd ' '
    }
    gzip -k in/a.json
    tar czf in.tgz in
    same "$(loaded in/a.json)" ""
    same "$(loaded in/a.json.gz)" file=libz
    same "$(loaded in.tgz)" "file=libz file=libarchive"
}

# summed_cpio FILE...: as `cpio -o -H crc` writes it.
summed_cpio() {
    python3 -Sc 'import sys
out = b""
for number, name in enumerate(sys.argv[1:] + [None]):
    data = open(name, "rb").read() if name else b""
    name = (name or "TRAILER!!!").encode() + b"\0"
    fields = [number + 1, 0o100644, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name), sum(data)]
    for part in b"070702" + b"".join(b"%08X" % field for field in fields) + name, data:
        out += part + bytes(-len(part) % 4)
sys.stdout.buffer.write(out)' "$@"
}

@test "the sum of each member of a cpio is verified" {
    seq 30000 >in/notes.txt
    summed_cpio in/a.json in/notes.txt in/sub/b >whole.cpio
    loads whole.cpio
    loads < <(gzip <whole.cpio)
    for text in '8","memory' 29999 '4","memory'; do
        offset=$(offset_of whole.cpio "$text" 1)
        flip "$offset" <whole.cpio >bad.cpio
        damaged bad.cpio
    done
}

@test "a link to a file that the archive lacks is refused, and one inside it is not" {
    mv in/sub/b b
    for target in ../b "$PWD/b" sub/gone b.json; do
        ln -sfn "$target" in/b.json
        tar cf bad.tar in
        run -2 --separate-stderr rm-load bad.tar
        has "$stderr" "in/b.json is a link to a file that the archive lacks"
    done
    mv b in/sub/b
    ln -s sub in/latest
    ln -s /nowhere in/notes
    for target in sub/b ../in/./latest/b; do
        ln -sfn "$target" in/b.json
        tar cf good.tar ./in
        loads good.tar
    done
}
