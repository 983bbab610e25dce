#!/usr/bin/env bash
# build.sh TREE OUTPUT_FOLDER: makes an OCI image of the archive's files, which are in TREE.
# It needs neither root nor a container engine: an image is two tar files and some JSON.
set -euo pipefail
umask 022
here=$(realpath "$(dirname "$0")") tree=$(realpath "$1") output=$(realpath "$2")
version=$("$tree/bin/hashwarp" --version | cut -d' ' -f2)
name=localhost/hashwarp:$version
user=65532
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p debs system/usr/{bin,sbin,lib,lib64} program/usr/local layout/blobs/sha256

# The system is glibc, the certificates and the terminal types, from this machine's distribution.
# NVIDIA's runtime reads etc/debian_version to place the driver, and then updates the loader's cache.
unpack_system() {
    local package
    ln -s usr/{bin,sbin,lib,lib64} system
    (cd debs && apt-get -qq -o APT::Sandbox::User="$(id -un)" download \
        base-files libc6 libc-bin libgcc-s1 ca-certificates ncurses-base)
    mkdir -p system/var/lib/dpkg/status.d # where security scanners look for the versions
    for package in debs/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -xpC system --keep-directory-symlink --no-same-owner
        dpkg-deb -f "$package" >"system/var/lib/dpkg/status.d/$(dpkg-deb -f "$package" Package)"
    done
    rm -rf system/usr/lib/*/gconv system/usr/share/{man,lintian}
    cp system/usr/share/ca-certificates/mozilla/*.crt system/etc/ssl/certs
    openssl rehash system/etc/ssl/certs
    echo 'hosts: files dns' >system/etc/nsswitch.conf
    printf '%s\n' root:x:0:0::/root: "hashwarp:x:$user:$user::/var/lib/hashwarp:" >system/etc/passwd
    printf '%s\n' root:x:0: "hashwarp:x:$user:" >system/etc/group
    /sbin/ldconfig -r system
}

# add_blob FILE MEDIA_TYPE: moves the file into the layout, and prints its descriptor.
add_blob() {
    local digest
    digest=$(sha256sum "$1" | cut -d' ' -f1)
    jq -nc --arg type "application/vnd.oci.image.$2" --arg digest "sha256:$digest" \
        --argjson size "$(stat -c %s "$1")" '{mediaType: $type, digest: $digest, size: $size}'
    mv "$1" "layout/blobs/sha256/$digest"
}

unpack_system
cp -r "$tree"/{bin,lib,share} program/usr/local
install -D -m 0644 "$here/hashwarp.toml" -t program/etc/hashwarp
install -d -m 0750 state/var/lib/hashwarp
tar -C system --sort=name --owner=0 --group=0 --numeric-owner -cf system.tar .
tar -C program --sort=name --owner=0 --group=0 --numeric-owner -cf program.tar .
tar -C state --owner=$user --group=$user --numeric-owner -rf program.tar ./var/lib/hashwarp

# /dev/shm is the one folder that every engine keeps writable on a read-only root. Google's
# Kubernetes mounts the driver in /usr/local/nvidia, and does not update the loader's cache.
sha256sum system.tar program.tar | jq -Rnc --arg user "$user:$user" --arg version "$version" \
    --arg created "$(date -u +%FT%TZ -r "$tree/bin/hashwarp")" '{
    architecture: "amd64", os: "linux", created: $created,
    config: {
        User: $user, Entrypoint: ["hashwarp"], Cmd: ["run"], Volumes: {"/var/lib/hashwarp": {}},
        Env: ["PATH=/usr/local/bin:/usr/bin:/usr/sbin", "LANG=C.UTF-8", "HASHWARP_PASSWORD=x",
            "STATE_DIRECTORY=/var/lib/hashwarp", "XDG_RUNTIME_DIR=/dev/shm", "TMPDIR=/dev/shm",
            "CUDA_CACHE_PATH=/var/lib/hashwarp/cuda", "LD_LIBRARY_PATH=/usr/local/nvidia/lib64",
            "NVIDIA_DRIVER_CAPABILITIES=compute,utility"],
        Labels: {"org.opencontainers.image.version": $version}},
    rootfs: {type: "layers", diff_ids: [inputs | "sha256:" + .[:64]]}}' >config.json
gzip -n system.tar program.tar
config=$(add_blob config.json config.v1+json)
layers=$(add_blob system.tar.gz layer.v1.tar+gzip && add_blob program.tar.gz layer.v1.tar+gzip)
jq -sc --argjson config "$config" '{schemaVersion: 2, config: $config, layers: .,
    mediaType: "application/vnd.oci.image.manifest.v1+json"}' <<<"$layers" >manifest.json

# Docker reads layout/manifest.json, and the other engines read layout/index.json.
jq -c --arg name "$name" 'def blob: "blobs/" + (.digest | sub(":"; "/"));
    [{Config: .config | blob, Layers: .layers | map(blob), RepoTags: [$name]}]' \
    manifest.json >layout/manifest.json
add_blob manifest.json manifest.v1+json | jq -c --arg name "$name" '{schemaVersion: 2, manifests: [
    . + {annotations: {"org.opencontainers.image.ref.name": $name, "io.containerd.image.name": $name}}
    ]}' >layout/index.json
echo '{"imageLayoutVersion":"1.0.0"}' >layout/oci-layout
tar -C layout --owner=0 --group=0 -cf "$output/hashwarp-$version-image.tar" \
    oci-layout index.json manifest.json blobs
echo "$output/hashwarp-$version-image.tar"
