# shellcheck shell=bash disable=SC2034,SC2154
# Builds for Windows on Linux, and runs the result under Wine. Source it after setup.sh.

windows=x86_64-pc-windows-gnu

# Lets cargo build and link for Windows, or returns 1.
find_windows_compiler() {
  find_standard_library "$windows" || return 1
  need_packages gcc-mingw-w64-x86-64-win32
  # The TLS library would otherwise need an assembler.
  export AWS_LC_SYS_PREBUILT_NASM=1
}

# Puts Node for Windows on Wine's PATH, or returns 1. Most of the real servers and clients run on it.
find_windows_node() {
  local prefix=$target/node-22-windows
  [[ -f $prefix/node.exe ]] || ! has micromamba ||
    micromamba create -y -q -p "$prefix" -c conda-forge --platform win-64 --no-deps nodejs=22
  [[ -f $prefix/node.exe ]] && export WINEPATH=Z:${prefix//\//\\}
}

can_run_wine() { [[ $(uname -sm) == "Linux x86_64" ]]; }

need_wine() {
  need_packages wine wine64 gcc-mingw-w64-x86-64-win32
}

# Starts Wine on an empty disk of its own, with no display. Both go when the calling shell exits.
start_wine() {
  need_wine
  WINEPREFIX=$(mktemp -d)
  # Without the overrides, Wine would offer to download .NET and a browser, and would add menu entries to this desktop.
  export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe="
  unset DISPLAY WAYLAND_DISPLAY
  # Wine's server runs as a child, so that it can be ended by its id whatever the tests have done to it.
  # Signal 0 only asks whether it is there. The first such question also settles where its socket will be.
  wineserver --kill=0 || true
  wineserver --foreground --persistent </dev/null &>/dev/null &
  wine_server=$!
  trap 'kill -INT "$wine_server" && wait "$wine_server" || true; rm -rf "$WINEPREFIX"' EXIT
  until wineserver --kill=0; do
    kill -0 "$wine_server" || fail "Wine did not start. Run wineserver --foreground to see why."
    sleep 0.1
  done
  # Wine's services keep the output of the program that starts them open, so no test may be the first.
  { wineboot --init && wine winecfg -v win10; } </dev/null &>/dev/null ||
    fail "Wine did not start. Run wineboot to see why."
  local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [[ -e $library ]] || x86_64-w64-mingw32-gcc -shared -o "$library" tests/wine/bcryptprimitives.c
  # Wine shows this folder as the network share \\localhost\wicket-tests.
  mkdir -p "$WINEPREFIX/dosdevices/unc/localhost/wicket-tests"
}
