# The part of ./dev that gets nvcc, and a recent ptxas, for a machine with an NVIDIA driver.
# It shares variables with that script, which shellcheck cannot see from here.
# shellcheck shell=bash disable=SC2034,SC2154

# The PTX is made portable whatever compiles it, so this is simply the release that is tested.
conda_packages=(cuda-nvcc-impl cuda-version=13.0)
# Its ptxas is the first that knows carry-less multiplication.
ptxas_package=cuda-nvcc-tools=13.3
cuda_folder=$PWD/build-cuda
micromamba_url=https://micro.mamba.pm/api/micromamba/linux-${HOSTTYPE#x86_}/latest

is_usable_nvcc() {
    [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12))
}

is_recent_ptxas() {
    [[ $("$1" --version 2>/dev/null) =~ release\ 13\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 3))
}

# Their own installers make these shell functions, and name the programs in the variables.
find_conda() {
    command -v micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1
}

# Succeeds if CMake has a usable nvcc, or will find one. It takes the first of these places, and
# leaves that in $nvcc.
has_toolkit() {
    for nvcc in "$(sed -n 's/^HASHWARP_NVCC:[A-Z]*=//p' build/CMakeCache.txt 2>/dev/null)" \
        "${CUDAToolkit_ROOT:+$CUDAToolkit_ROOT/bin/nvcc}" "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}" \
        "$(command -v nvcc)" /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc; do
        [[ -x $nvcc ]] && break
    done
    is_usable_nvcc "$nvcc"
}

has_driver() {
    [[ -d /proc/driver/nvidia ]] || command -v nvidia-smi >/dev/null
}

# The distribution's toolkit depends on the driver's libraries. Beside a driver from elsewhere,
# installing those would break it.
fetch_from_distribution() {
    command -v apt-get >/dev/null || return
    [[ -n $(apt-get indextargets) ]] || apt_get update || return
    local plan driver
    plan=$(apt-get -s install --no-install-recommends nvidia-cuda-toolkit 2>/dev/null) &&
        [[ $plan =~ Inst\ nvidia-cuda-toolkit\ [^\(]*\(([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)) ||
        return
    driver=$(awk '/^Inst (nvidia-(cuda-|profiler|opencl-dev)|libnvidia-ml-dev)/ { next }
        /^(Remv|Inst ([^ ]*nvidia|libcuda[0-9]|libnvcuvid))/ { print $2; exit }' <<<"$plan")
    if [[ -n $driver ]]; then
        say "passing over the distribution's CUDA toolkit, which would touch the driver ($driver)"
        return 1
    fi
    say "fetching the distribution's nvidia-cuda-toolkit, a few GB; the driver is not touched"
    apt_get install -y --no-install-recommends --no-remove nvidia-cuda-toolkit >/dev/null &&
        use_nvcc /usr/bin/nvcc
}

# The downloads are removed last, so a folder that still has them is one that was cut short.
has_fetched() {
    [[ ! -e $cuda_folder/downloads ]] && is_usable_nvcc "$cuda_folder/toolkit/bin/nvcc"
}

fetch_from_conda_forge() {
    say "fetching nvcc (${conda_packages[*]}; about 100 MB, under NVIDIA's licence) from" \
        "conda-forge into build-cuda/ with ${1##*/}; the driver is not touched"
    rm -rf "$cuda_folder"
    mkdir -p "$cuda_folder/downloads"
    CONDA_PKGS_DIRS=$cuda_folder/downloads "$1" create --yes --override-channels \
        --channel conda-forge --prefix "$cuda_folder/toolkit" "${conda_packages[@]}" >&2 &&
        rm -rf "$cuda_folder/downloads" && has_fetched && use_nvcc "$cuda_folder/toolkit/bin/nvcc"
}

# CMake may have cached the headers of a toolkit that is too old.
use_nvcc() {
    cuda_options=("-DHASHWARP_NVCC=$1" -UHASHWARP_CUDA_INCLUDE)
}

# provide_nvcc auto|force|never COMMAND: sets $cuda_options for CMake. Where there is no nvcc to be
# had, it fails, and sets $cuda_advice to the reason and the command that would fix it.
provide_nvcc() {
    local again="./dev $2" conda
    if has_fetched; then
        use_nvcc "$cuda_folder/toolkit/bin/nvcc"
        return
    elif [[ $1 != force ]] && has_toolkit; then
        return 0
    elif [[ $1 == never ]]; then
        cuda_advice="there is no nvcc of CUDA 12 or later. To fetch one: $again --fetch-cuda"
        return 1
    elif [[ $1 == auto ]] && ! has_driver; then
        cuda_advice="there is no NVIDIA driver. To build for GPUs anyway: $again --fetch-cuda"
        return 1
    fi
    fetch_from_distribution && return
    [[ $1 == auto ]] || again+=" --fetch-cuda"
    conda=$(find_conda)
    if [[ -z $conda ]]; then
        cuda_advice="fetching nvcc needs micromamba, mamba or conda. To fix that:
    curl -Ls $micromamba_url | ${as_root[*]:+sudo }tar -xjC /usr/local bin/micromamba && $again"
        return 1
    fi
    cuda_advice="nvcc could not be fetched from conda-forge. To try again: $again"
    fetch_from_conda_forge "$conda"
}

has_fetched_ptxas() {
    [[ ! -e $cuda_folder/ptxas-downloads ]] && is_recent_ptxas "$cuda_folder/ptxas/bin/ptxas"
}

# ptxas needs none of the packages that its own depends on. A package that is given by its address
# is installed without them.
fetch_ptxas() {
    say "fetching ptxas ($ptxas_package; about 35 MB, under NVIDIA's licence) from conda-forge" \
        "into build-cuda/ with ${1##*/}"
    rm -rf "$cuda_folder/ptxas"
    mkdir -p "$cuda_folder/ptxas-downloads"
    [[ $("$1" search --json --override-channels --channel conda-forge "$ptxas_package") =~ \
        \"url\":\ *\"([^\"]+)\" ]] &&
        CONDA_PKGS_DIRS=$cuda_folder/ptxas-downloads "$1" create --yes \
            --prefix "$cuda_folder/ptxas" "${BASH_REMATCH[1]}" >&2 &&
        rm -rf "$cuda_folder/ptxas-downloads" && has_fetched_ptxas
}

# provide_ptxas auto|force|never: after provide_nvcc, adds to $cuda_options. A build without this
# ptxas is whole, so a failure only gets a remark.
provide_ptxas() {
    local conda
    conda=$(find_conda) || true
    # CMake may have cached a ptxas that has since been removed.
    [[ -x $(sed -n 's/^HASHWARP_PTXAS:[A-Z]*=//p' build/CMakeCache.txt 2>/dev/null) ]] ||
        cuda_options+=(-UHASHWARP_PTXAS)
    if ! has_fetched_ptxas; then
        [[ $1 == force ]] || { [[ $1 == auto ]] && has_driver; } || return 0
        ! has_fetched && has_toolkit && is_recent_ptxas "${nvcc%/*}/ptxas" && return
        if [[ -z $conda ]] || ! fetch_ptxas "$conda"; then
            say "ptxas 13.3 could not be fetched, which needs micromamba, mamba or conda; the" \
                "fastest kernels of this build will need a driver for CUDA 13.3"
            return 0
        fi
    fi
    cuda_options+=("-DHASHWARP_PTXAS=$cuda_folder/ptxas/bin/ptxas")
}
