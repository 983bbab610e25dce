#!/usr/bin/env bash
# build.sh WORK_FOLDER OUTPUT_FOLDER [CMAKE OPTION...]: builds the archive for x86-64 and its
# checksum. The archive's files stay in WORK_FOLDER/tree, where the package and the image get them.
set -euo pipefail
umask 022
mkdir -p "$1" "$2"
here=$(realpath "$(dirname "$0")") work=$(realpath "$1") output=$(realpath "$2")
toolchain=$work/toolchain libraries=$work/libraries tree=$work/tree
tools=$toolchain/bin/x86_64-conda-linux-gnu

# Libraries look for their settings and plug-ins under the prefix that they were installed for. On
# another machine anyone might own this checkout's path, so they are given one that only root can.
runtime_prefix=/usr/lib/hashwarp

# provide NAME [MICROMAMBA OPTION...]: installs the packages of NAME.txt in $work/NAME.
provide() {
    cmp -s "$here/$1.txt" "$work/$1/installed.txt" && return
    echo "fetching the archive's $1 from conda-forge" >&2
    rm -rf "${work:?}/$1" "$work/cmake"
    # The notices are read from this cache, so it must last as long as the packages do.
    CONDA_PKGS_DIRS=$work/packages micromamba create --quiet --yes --override-channels \
        --channel conda-forge --prefix "$work/$1" --file "$here/$1.txt" "${@:2}"
    cp "$here/$1.txt" "$work/$1/installed.txt"
}

# Tells pkg-config where the libraries are now, and describes the two that come with no .pc file.
describe_libraries() {
    local file
    mkdir -p "$work/pkgconfig"
    for file in "$libraries"/lib/pkgconfig/*.pc; do
        sed -e '/^Requires.private/d' -e "s|$runtime_prefix|\${pcfiledir}/../libraries|g" \
            "$file" >"$work/pkgconfig/${file##*/}"
    done
    cp -pr "$here"/pkgconfig/* "$work/pkgconfig"
}

# The C++ runtime is linked in and hidden, so a driver that loads the system's gets only that one.
compile() {
    CC=$tools-gcc CXX=$tools-g++ CFLAGS='' CXXFLAGS='' PKG_CONFIG_PATH='' \
        PKG_CONFIG_LIBDIR=$work/pkgconfig \
        cmake -S "$here/../.." -B "$work/cmake" -G Ninja --log-level=NOTICE \
        -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL" "$@"
    cmake --build "$work/cmake" --parallel "$(nproc)" --target hashwarp
    rm -rf "$tree"
    DESTDIR=$work/staging cmake --install "$work/cmake" --prefix /usr/local --strip >/dev/null
    mv "$work/staging/usr/local" "$tree"
}

provide toolchain
provide libraries --relocate-prefix "$runtime_prefix"
describe_libraries
compile "${@:3}"
python3 "$here/bundle.py" "$tree" "$libraries" "$toolchain/bin/patchelf"

# HiveOS takes the part of an archive's name before its last hyphen as the folder's name.
version=$("$tree/bin/hashwarp" --version | cut -d' ' -f2)
folder=hashwarp-$version-linux
archive=$folder-x86_64.tar.gz
ln -s bin/hashwarp "$tree/hashwarp"
install -m 0755 "$here"/../hiveos/h-*.sh "$tree"
sed -e "s/@FOLDER@/$folder/" -e "s/@VERSION@/$version/" "$here/../hiveos/h-manifest.conf.in" \
    >"$tree/h-manifest.conf"

tar -C "$work" --sort=name --owner=root:0 --group=root:0 --transform="s/^tree/$folder/S" -c tree |
    gzip -9n >"$output/$archive"
(cd "$output" && sha256sum "$archive" >"$archive.sha256")
echo "$output/$archive"
