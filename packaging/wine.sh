#!/usr/bin/env bash
# Usage: packaging/wine.sh setup | ARG...
# Sets up a Windows Python under Wine, or runs it. All of it, the registry too, lies in $WINE_FOLDER.
# Keep that outside the project: a prefix links to /, and setuptools and Biome would follow the link.
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")
root=$(realpath -m "${WINE_FOLDER:-${TMPDIR:-/tmp}/dsh-compact-wine-$UID}")
export WINEPREFIX=$root/prefix WINEDEBUG=${WINEDEBUG:--all} LANG=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml=;mscms=n;winemenubuilder.exe=d;winedbg.exe=d'
system=$WINEPREFIX/drive_c/windows/system32

conda_install() {
  [[ -d $root/$1 ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH. It fetches Python and ICU for Windows from conda-forge." >&2
    exit 1
  fi
  MAMBA_ROOT_PREFIX=$root/mamba micromamba create -q -y -p "$root/$1" --platform win-64 -c conda-forge "$2"
}

install_wheels() {
  cmp -s "$project/packaging/constraints.txt" "$root/installed" && return
  # pip judges dependency markers for Linux, so it gets the whole list of pins, less other systems' and the linters.
  grep -viE '^(dbus-fast|macholib|rubicon|ruff|mypy|librt|ast_serialize|grimp|import-linter)' \
    "$project/packaging/constraints.txt" >"$root/wheels.txt"
  rm -rf "$root/site"
  "$project/.venv/bin/python" -m pip install -q --no-deps --no-compile --only-binary=:all: \
    --platform win_amd64 --python-version 3.11 --target "$root/site" -r "$root/wheels.txt"
  cp "$project/packaging/constraints.txt" "$root/installed"
}

# Prints the head of a .def file for the library $2, then the line $3 for each name that Qt's file $1 takes from it.
exports_for() {
  printf 'LIBRARY %s\nEXPORTS\n' "$2"
  x86_64-w64-mingw32-objdump -p "$root/site/PySide6/$1" |
    awk -v library="$2" '/DLL Name:/ { wanted = ($3 == library); next }
      wanted && NF == 3 && $2 ~ /^[0-9]+$/ { print $3 }' |
    sed "s/.*/$3/"
}

# Qt links to Windows 10's icuuc.dll, which Wine 8 lacks. This one forwards each name to conda-forge's ICU.
supply_icu() {
  local libraries=("$root"/icu/Library/bin/icuuc[0-9]*.dll) version
  version=$(basename "${libraries[0]}" | tr -dc 0-9)
  exports_for Qt6Core.dll icuuc.dll "&=icuuc$version.&_$version" >"$root/icuuc.def"
  x86_64-w64-mingw32-ld --shared -e 0 -o "$system/icuuc.dll" "$root/icuuc.def"
  cp "$root"/icu/Library/bin/icu{uc,dt}"$version".dll "$system/"
}

# Wine 8 aborts when Qt asks for the screen's colour profile. This mscms.dll answers that there is none.
supply_colour_profiles() {
  exports_for plugins/platforms/qwindows.dll mscms.dll "&=none" >"$root/mscms.def"
  printf '.globl none\nnone: xor %%eax, %%eax\nret\n' | x86_64-w64-mingw32-as -o "$root/mscms.o"
  x86_64-w64-mingw32-ld --shared -e 0 -o "$system/mscms.dll" "$root/mscms.o" "$root/mscms.def"
}

# The next run may have another display, which a Wine that is still up would not take.
trap "wineserver --wait" EXIT

if [[ ${1:-} == setup ]]; then
  mkdir -p "$root"
  conda_install python python=3.11
  conda_install icu icu
  install_wheels
  [[ -d $WINEPREFIX ]] || wineboot -i
  wine winecfg -v win10
  supply_icu
  supply_colour_profiles
  exit
fi

drive=Z:${root//\//\\}
export WINEPATH="$drive\\python;$drive\\python\\Library\\bin" PYTHONPATH="$drive\\site;Z:${project//\//\\}"
export DISPOSABLE_WINDOWS=1 # lets the installer's tests change this registry
# Wine hands Python unusable handles for a terminal or a file, and good ones for a pipe.
wine "$root/python/python.exe" "$@" </dev/null 2>&1 | cat
