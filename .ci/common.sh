# Sourced by the scripts beside it. They run from the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
target=${CARGO_TARGET_DIR:-$PWD/target}

# need COMMAND PACKAGE: installs a Debian package unless its command is there.
need() {
    command -v "$1" > /dev/null || { apt-get update -qq && apt-get install -y -qq "$2"; }
}

# environment NAME PACKAGE...: makes .venv-NAME with these packages, unless it has them already.
environment() {
    local folder=.venv-$1
    shift
    [ "$(cat "$folder/packages" 2> /dev/null)" = "$*" ] && return
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --no-compile "$@"
    echo "$*" > "$folder/packages"
}

# install_wheel NAME...: builds a debug wheel, and installs it in these environments.
install_wheel() {
    environment maturin maturin==1.17.3
    rm -rf "$target/debug-wheel"
    PYO3_PYTHON=$PWD/.venv-maturin/bin/python .venv-maturin/bin/maturin build --quiet --locked \
        --manifest-path bindings/python/Cargo.toml --out "$target/debug-wheel"
    for name in "$@"; do
        ".venv-$name/bin/pip" install --quiet --no-deps --force-reinstall "$target"/debug-wheel/*.whl
    done
}
