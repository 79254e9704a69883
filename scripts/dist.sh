#!/bin/sh
# Packs the sources. The same sources always give the same bytes.
# Usage: dist.sh FOLDER/NAME.tar.gz
set -eu

archive=$1
name=$(basename "$archive" .tar.gz)

if [ -e .git ]; then
    time=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
    list_files() { git ls-files -z; }
else
    time=${SOURCE_DATE_EPOCH:-$(stat -c %Y Makefile)}
    list_files() {
        find . \( -path ./build -o -path "./$(dirname "$archive")" -o -name __pycache__ \
            -o -name '.*_cache' -o -name '*.db' -o -name '*.db-*' \) -prune -o -type f -printf '%P\0'
    }
fi

mkdir -p "$(dirname "$archive")"
trap 'rm -f "$archive.files" "$archive.part"' EXIT
list_files >"$archive.files"
LC_ALL=C sort -z -o "$archive.files" "$archive.files"
tar --create --file "$archive.part" --use-compress-program 'gzip -9n' --format gnu \
    --transform "s|^|$name/|S" --mtime "@$time" --owner 0 --group 0 --numeric-owner \
    --mode u+w,go-w,a+rX --null --files-from "$archive.files"
mv "$archive.part" "$archive"
echo "$archive"
