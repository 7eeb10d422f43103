# The platforms that we cross-compile for. Source it after lib.sh.
# shellcheck shell=bash disable=SC2034

# usage: use_target NAME     Installs its tools, and sets `compiler`, `emulator` and `suffix`.
use_target() {
    suffix=
    case $1 in
    native)
        .ci/need gcc libc6-dev
        compiler=gcc emulator=(env)
        ;;
    aarch64)
        .ci/need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
        compiler=aarch64-linux-gnu-gcc emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
        ;;
    armhf)
        .ci/need gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user
        compiler=arm-linux-gnueabihf-gcc emulator=(qemu-arm -L /usr/arm-linux-gnueabihf)
        ;;
    wasm)
        .ci/need emscripten nodejs
        compiler=emcc emulator=(node) suffix=.js
        # Debian's emscripten needs Debian's node modules, which other builds of node do not search.
        export NODE_PATH=/usr/share/nodejs
        ;;
    windows)
        .ci/need gcc-mingw-w64-x86-64-posix wine wine64
        compiler=x86_64-w64-mingw32-gcc-posix emulator=(wine) suffix=.exe
        export WINEPREFIX=$PWD/.cache/wine WINEDEBUG=-all
        mkdir -p .cache
        # Under a lock, because programs that start while the prefix is being made can fail.
        flock .cache/wine.lock -c '[ -f .cache/wine/system.reg ] ||
            { wine wineboot --init && wineserver --wait; } >/dev/null 2>&1'
        # Wine's server quits whenever no program runs, and one that starts just then fails with
        # "Connection reset by peer". This shell keeps it up, by reading a pipe until we exit.
        exec {wine_keeper}> >(wine cmd >/dev/null 2>&1)
        ;;
    *) fail "unknown target '$1': choose aarch64, armhf, wasm or windows" ;;
    esac
}

# A kernel table that this machine's CPU can run, by the operating system's account.
native_table() {
    if grep -qw avx2 /proc/cpuinfo; then
        echo avx2
    elif grep -qw asimd /proc/cpuinfo; then
        echo neon
    else
        echo scalar
    fi
}
