#!/usr/bin/env bash
# build.sh TREE OUTPUT_FOLDER: packs the archive's files, which are in TREE, into a Debian package.
set -euo pipefail
umask 022
here=$(realpath "$(dirname "$0")") tree=$(realpath "$1") output=$(realpath "$2")
version=$("$tree/bin/hashwarp" --version | cut -d' ' -f2)
maintainer=${MAINTAINER:-"hashwarp <hashwarp@example.org>"}
architecture=$(dpkg --print-architecture)
package=$output/hashwarp_${version}_$architecture.deb
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

mkdir "$root/usr"
cp -r "$tree"/{bin,lib,share} "$root/usr"
sed -i 's|=/usr/local/bin/|=/usr/bin/|' "$root/usr/lib/systemd/system/hashwarp.service"
install -D -m 0755 "$here"/{postinst,prerm,postrm} -t "$root/DEBIAN"
cat >"$root/usr/share/doc/hashwarp/changelog" <<TEXT
hashwarp ($version) unstable; urgency=medium

  * Built from the project's source, whose history is in git.

 -- $maintainer  $(date -Ru -r "$tree/bin/hashwarp")
TEXT
gzip -9n "$root"/usr/share/man/man?/* "$root/usr/share/doc/hashwarp/changelog"

cat >"$root/DEBIAN/control" <<TEXT
Package: hashwarp
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: libc6 (>= 2.28), systemd | systemd-standalone-sysusers | systemd-sysusers
Recommends: ca-certificates
Section: net
Priority: optional
Description: SHA-256d mining daemon for NVIDIA GPUs
 Mines on Stratum V1 and V2 pools, or straight against a node. It has no fee,
 no default pool and no telemetry. The NVIDIA driver is loaded at run time.
TEXT
(cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
# Debian 11's dpkg cannot read zstd, which is the default on Ubuntu.
dpkg-deb --root-owner-group -Zxz --build "$root" "$package" >/dev/null
echo "$package"
