# shellcheck shell=bash disable=SC2034
# Shared by the scripts beside it: moves to the repository's root, and installs what is missing.

set -euo pipefail
caller_folder=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."

target=${CARGO_TARGET_DIR:-$PWD/target}

say() { printf '\n==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    has sudo || fail "There is no sudo here. Run this as root, then try again: $*"
    sudo "$@"
  fi
}

need_packages() {
  [[ $(uname) == Linux ]] || return 0
  if ! has apt-get; then
    say "This is not Debian or Ubuntu, so install your system's equivalents of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_rust() {
  has cargo || PATH=$HOME/.cargo/bin:$PATH
  has cargo || fail "Wicket needs Rust 1.95 or later. Install it with rustup, then try again."
}

# Takes the cargo subcommand and the rustup component that provides it.
need_component() {
  need_rust
  cargo "$1" --version &>/dev/null || rustup component add "$2"
}

need_nextest() {
  need_rust
  cargo nextest --version &>/dev/null && return
  say "Installing nextest"
  cargo install --locked --debug cargo-nextest@0.9.143
}

need_node_modules() {
  has npm || fail "Wicket needs Node.js 20.19 or later, with npm. Install it, then try again."
  cmp -s ui/package-lock.json ui/node_modules/.installed && return
  say "Installing the window's npm packages"
  npm --prefix ui ci --no-audit --no-fund
  cp ui/package-lock.json ui/node_modules/.installed
}

# Puts a program from conda-forge on the PATH, or returns 1. Takes its name, a folder for it and its package.
find_in_conda() {
  local prefix=$target/$2
  [[ -x $prefix/bin/$1 ]] || ! has micromamba || micromamba create -y -q -p "$prefix" -c conda-forge "$3"
  [[ -x $prefix/bin/$1 ]] && PATH=$prefix/bin:$PATH
}

# Puts Node 22 or later on the PATH, or returns 1.
find_node_22() {
  (($(node --print 'parseInt(process.versions.node)') < 22)) || return 0
  find_in_conda node node-24 nodejs=24
}

# Lets cargo compile for another system, or returns 1. Takes its target triple.
find_standard_library() {
  need_rust
  [[ ! -d $(rustc --print target-libdir --target "$1") ]] || return 0
  local version prefix
  version=$(rustc --version | cut -d' ' -f2)
  prefix=$target/rust-std-$1-$version
  if [[ ! -d $prefix/lib/rustlib/$1 ]]; then
    has rustup && rustup target add "$1" && return
    has micromamba && micromamba create -y -q -p "$prefix" -c conda-forge --no-deps "rust-std-$1=$version" || return 1
  fi
  export "CARGO_TARGET_$(tr a-z- A-Z_ <<<"$1")_RUSTFLAGS=--sysroot $prefix"
}

# Unpacks AppArmor 4 in $target/apparmor and puts its parser on the PATH, or returns 1. Debian 12 has only version 3, so
# there it comes from Debian 13, with that release's C library. Nothing is installed.
find_apparmor_4() {
  local prefix=$target/apparmor
  if [[ ! -x $prefix/bin/apparmor_parser ]]; then
    has apt-get || return 1
    local apt=(apt-get -qq) mirror
    mkdir -p "$prefix"/{bin,lists/partial,packages}
    if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
      # shellcheck disable=SC2016 # Apt fills the format in.
      mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
      echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$prefix/sources.list"
      apt+=(-o "Dir::Etc::SourceList=$prefix/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$prefix/lists"
        -o "Dir::Cache=$prefix" -o Dir::State::Status=/dev/null -o APT::Sandbox::User="$(id -un)")
      "${apt[@]}" update || return 1
    fi
    (cd "$prefix/packages" && "${apt[@]}" download apparmor libc6) || return 1
    for package in "$prefix"/packages/*.deb; do dpkg-deb --extract "$package" "$prefix/root"; done
    local loader parser
    loader=$(find "$prefix/root" -type f -name 'ld-linux*' -print -quit)
    parser=$(find "$prefix/root" -type f -name apparmor_parser -print -quit)
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q --config-file /dev/null --base %q "$@"\n' \
      "$loader" "${loader%/*}" "$parser" "$prefix/root/etc/apparmor.d" >"$prefix/bin/apparmor_parser"
    chmod +x "$prefix/bin/apparmor_parser"
  fi
  [[ -f $prefix/root/etc/apparmor.d/abi/4.0 ]] && PATH=$prefix/bin:$PATH
}

# Takes a folder with a package-lock.json.
need_npm_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  npm --prefix "$1" ci --ignore-scripts
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

# Takes a requirements file, and the folder for a virtual environment.
need_python_packages() {
  cmp -s "$1" "$2/.installed" && return
  python3 -m venv --clear "$2"
  "$2/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
  cp "$1" "$2/.installed"
}

# Sets $binaries to a folder that the caller named, which must hold both programs.
take_binaries_from() {
  binaries=$(cd "$caller_folder" && realpath "$1")
  [[ -x $binaries/wicket && -x $binaries/wicket-desktop ]] || fail "$1 must hold wicket and wicket-desktop."
}

# What tests/window/harness runs.
need_desktop() {
  need_packages webkit2gtk-driver xvfb xdotool xclip xsettingsd dbus gnome-keyring fonts-dejavu-core
  has chromedriver || need_packages chromium chromium-driver
}

# Everything that cargo needs for the workspace, which embeds ui/dist.
need_build_inputs() {
  need_rust
  need_packages build-essential pkg-config libwebkit2gtk-4.1-dev libdbus-1-dev bubblewrap openssl
  need_node_modules
  # Building an unchanged page would make cargo compile and link the app again.
  local page=ui/dist/index.html
  if [[ ! -f $page || $(find ui/* icons -name node_modules -prune -o -path ui/dist -prune -o -newer $page -print) ]]; then
    say "Building the window's page"
    npm --prefix ui run build
  fi
}

# Puts both binaries in $target/release. Tauri takes a build without this feature for a development build.
# Arguments go to cargo.
build_release() {
  need_build_inputs
  cargo build --locked --workspace --release --features tauri/custom-protocol --bin wicket --bin wicket-desktop "$@"
}
